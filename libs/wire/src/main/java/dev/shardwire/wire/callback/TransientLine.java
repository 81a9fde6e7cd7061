package dev.shardwire.wire.callback;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The transient messages that wait for one listener. The listener's queue holds only a turn for each, and a turn delivers
 * whichever is oldest by then. So a message can replace an earlier one without passing any other.
 */
final class TransientLine {
    /** For all of a client's lines. It is below the backlog at which paused subscriptions resume. */
    static final long MAX_BYTES = 8 << 20;

    private static final int OVERHEAD_BYTES = 256;
    private static final int MAX_DROPPED_SLOTS = 10_000;

    private final AtomicLong clientsBytes;
    private final Set<Waiting> line = new LinkedHashSet<>();
    private final Map<Object, Waiting> latestInSlot = new HashMap<>();

    /** What the next message of each slot must add to its count. */
    private final Map<Object, Long> dropped = new LinkedHashMap<>();

    private long turnsGiven;
    private long turnsTaken;

    private static final class Waiting {
        final @Nullable Object slot;
        final long bytes;
        final LongConsumer deliver;
        long skipped;

        /** The turn that its slot would have had, if replacing did not move it to the back. */
        long dueAtTurn;

        Waiting(@Nullable Object slot, long bytes, long skipped, LongConsumer deliver) {
            this.slot = slot;
            this.bytes = bytes;
            this.skipped = skipped;
            this.deliver = deliver;
        }
    }

    TransientLine(AtomicLong clientsBytes) {
        this.clientsBytes = clientsBytes;
    }

    /** Returns whether it needs a further turn. Past the bound, the oldest ones are dropped. */
    synchronized boolean add(@Nullable Object slot, long bytes, long skipped, LongConsumer deliver) {
        Waiting added = new Waiting(slot, bytes + OVERHEAD_BYTES, skipped, deliver);
        added.dueAtTurn = turnsTaken + line.size();
        if (slot != null) {
            Waiting earlier = latestInSlot.put(slot, added);
            // One that has missed its turn stays, or the last slots of each burst would never reach a slow listener.
            if (earlier != null && earlier.dueAtTurn >= turnsTaken) {
                remove(earlier);
                added.skipped += earlier.skipped + 1;
                added.dueAtTurn = earlier.dueAtTurn;
            }
        }
        line.add(added);
        clientsBytes.addAndGet(added.bytes);
        while (clientsBytes.get() > MAX_BYTES && line.size() > 1) {
            dropOldest();
        }
        boolean needsTurn = turnsGiven - turnsTaken < line.size();
        if (needsTurn) {
            turnsGiven++;
        }
        return needsTurn;
    }

    void takeTurn() {
        Waiting oldest = takeOldest();
        if (oldest != null) {
            oldest.deliver.accept(oldest.skipped);
        }
    }

    synchronized void clear() {
        while (!line.isEmpty()) {
            removeOldest();
        }
    }

    private synchronized @Nullable Waiting takeOldest() {
        turnsTaken++;
        if (line.isEmpty()) {
            return null;
        }
        Waiting oldest = removeOldest();
        if (oldest.slot != null) {
            oldest.skipped += requireNonNullElse(dropped.remove(oldest.slot), 0L);
        }
        return oldest;
    }

    private void dropOldest() {
        Waiting oldest = removeOldest();
        if (oldest.slot != null) {
            dropped.merge(oldest.slot, oldest.skipped + 1, Long::sum);
            if (dropped.size() > MAX_DROPPED_SLOTS) {
                dropped.remove(dropped.keySet().iterator().next());
            }
        }
    }

    private Waiting removeOldest() {
        Waiting oldest = line.iterator().next();
        remove(oldest);
        return oldest;
    }

    private void remove(Waiting waiting) {
        line.remove(waiting);
        clientsBytes.addAndGet(-waiting.bytes);
        if (waiting.slot != null) {
            latestInSlot.remove(waiting.slot, waiting);
        }
    }
}
