package dev.shardwire.wire.memory;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One reader's transient messages. They go straight to it while that has little to write. Otherwise they wait
 * here, where a newer one can replace them, and where they take no room from logged messages.
 *
 * @param <S> the reader's subscriptions, each of which has its own slots
 */
public final class TransientQueue<S, M extends TransientQueue.Message> {
    public interface Message {
        /** A newer message takes the place of one with an equal slot. */
        @Nullable
        Object slot();

        /** About what it takes on the wire. */
        int bytes();
    }

    public interface Reader<S, M> {
        /** Whose share of the pool the waiting messages take. */
        Object owner();

        long unwrittenBytes();

        /** It takes transient messages while it has less than this to write. */
        long transientBytes();

        /** Whether this subscription's messages must be dropped for now. */
        default boolean isMuted(S subscription) {
            return false;
        }

        /**
         * False if there is no room for it.
         *
         * @param skipped how many earlier ones of its slot this subscription did not get
         */
        boolean send(S subscription, M message, long skipped);

        /** Follows each run of messages that had waited. */
        default void flush() {}

        void whenDrained(Runnable resume);

        void onReplaced();

        void onDropped();
    }

    /** What a reader has taken can no longer be replaced, so it is given no more than this of such messages. */
    private static final int SLOT_WINDOW_BYTES = 64 * 1024;

    private static final int MAX_BYTES = 8 << 20;
    private static final int OVERHEAD_BYTES = 384;
    private static final int MAX_EMPTIED_SLOTS = 4096;

    private record Key(Object subscription, Object slot) {}

    /** @param skipped how many earlier ones of its slot were lost */
    private record Waiting<S, M extends Message>(long serial, S subscription, M message, long skipped) {
        @Nullable
        Key key() {
            return keyOf(subscription, message);
        }

        long bytes() {
            return OVERHEAD_BYTES + 2L * message.bytes();
        }
    }

    private final Reader<S, M> reader;
    private final Pool pool;
    private final Queue<Waiting<S, M>> plain = new ArrayDeque<>(0);
    private final Map<Key, Waiting<S, M>> inSlots = new LinkedHashMap<>();
    /** The slots whose last message was dropped, and what their next one has to report. */
    private final Map<Key, Long> skippedOfEmptied = new LinkedHashMap<>();

    private @Nullable Lease lease;
    private long waitingBytes;
    private long serial;
    private boolean awaitsDrain;

    public TransientQueue(Reader<S, M> reader, Pool pool) {
        this.reader = reader;
        this.pool = pool;
    }

    public void offer(S subscription, M message) {
        long skipped = waitingBytes == 0 && skippedOfEmptied.isEmpty() ? 0 : vacate(keyOf(subscription, message));
        if (reader.isMuted(subscription)) {
            drop(new Waiting<>(0, subscription, message, skipped));
        } else if (waitingBytes == 0 && readerHasRoomFor(message)) {
            send(subscription, message, skipped);
        } else {
            hold(new Waiting<>(serial++, subscription, message, skipped));
        }
        resizeLease();
    }

    /** Forgets all of a subscription that has ended. */
    public void remove(S subscription) {
        Predicate<Waiting<S, M>> isIts = waiting -> waiting.subscription.equals(subscription);
        plain.removeIf(isIts);
        inSlots.values().removeIf(isIts);
        skippedOfEmptied.keySet().removeIf(key -> key.subscription.equals(subscription));
        waitingBytes = Stream.concat(plain.stream(), inSlots.values().stream())
                .mapToLong(Waiting::bytes)
                .sum();
        resizeLease();
    }

    public void clear() {
        plain.clear();
        inSlots.clear();
        skippedOfEmptied.clear();
        waitingBytes = 0;
        resizeLease();
    }

    private static @Nullable Key keyOf(Object subscription, Message message) {
        Object slot = message.slot();
        return slot == null ? null : new Key(subscription, slot);
    }

    /** Empties a slot for its next message, and returns that one's {@code skipped}. It queues anew, to keep its order. */
    private long vacate(@Nullable Key key) {
        if (key == null) {
            return 0;
        }
        Waiting<S, M> replaced = inSlots.get(key);
        if (replaced == null) {
            return requireNonNullElse(skippedOfEmptied.remove(key), 0L);
        }
        take(replaced);
        reader.onReplaced();
        return replaced.skipped + 1;
    }

    private boolean readerHasRoomFor(M message) {
        return reader.unwrittenBytes() < (message.slot() == null ? reader.transientBytes() : slotWindowBytes());
    }

    private long slotWindowBytes() {
        return Math.min(SLOT_WINDOW_BYTES, reader.transientBytes());
    }

    private void send(S subscription, M message, long skipped) {
        if (!reader.send(subscription, message, skipped)) {
            drop(new Waiting<>(0, subscription, message, skipped));
        }
    }

    /** Makes room by dropping the oldest. A slot holds the latest of something, so those go last. */
    private void hold(Waiting<S, M> next) {
        Key key = next.key();
        while (!hasRoomFor(next)) {
            Waiting<S, M> oldest = plain.isEmpty() && key != null ? firstInSlots() : plain.peek();
            if (countsOutweighMessages()) {
                forgetOldestCount();
            } else if (oldest != null) {
                drop(take(oldest));
            } else {
                drop(next);
                return;
            }
        }
        if (key == null) {
            plain.add(next);
        } else {
            inSlots.put(key, next);
        }
        waitingBytes += next.bytes();
        awaitDrain();
    }

    private boolean hasRoomFor(Waiting<S, M> next) {
        resizeLease();
        return waitingBytes < MAX_BYTES && pool.hasRoom(reader.owner(), next.bytes());
    }

    private void drop(Waiting<S, M> lost) {
        reader.onDropped();
        Key key = lost.key();
        if (key != null) {
            if (skippedOfEmptied.size() == MAX_EMPTIED_SLOTS
                    || (countsOutweighMessages() && !pool.hasRoom(reader.owner(), OVERHEAD_BYTES))) {
                forgetOldestCount();
            }
            skippedOfEmptied.put(key, lost.skipped + 1);
        }
    }

    /** When room is short, the counts of emptied slots may have half of it. */
    private boolean countsOutweighMessages() {
        return countBytes() > Math.max(waitingBytes, Pool.SMALL_BYTES);
    }

    private long countBytes() {
        return (long) OVERHEAD_BYTES * skippedOfEmptied.size();
    }

    private void forgetOldestCount() {
        skippedOfEmptied.remove(skippedOfEmptied.keySet().iterator().next());
    }

    private void awaitDrain() {
        if (!awaitsDrain) {
            awaitsDrain = true;
            reader.flush();
            reader.whenDrained(this::drain);
        }
    }

    /** A few go in any case, or a reader that is catching up on the log would never have room for one. */
    private void drain() {
        awaitsDrain = false;
        long allowedBytes = slotWindowBytes();
        for (Waiting<S, M> next = first(); next != null; next = first()) {
            allowedBytes -= next.bytes();
            if (allowedBytes < 0 && !readerHasRoomFor(next.message)) {
                awaitDrain();
                break;
            }
            take(next);
            send(next.subscription, next.message, next.skipped);
        }
        resizeLease();
        reader.flush();
    }

    private @Nullable Waiting<S, M> first() {
        Waiting<S, M> firstPlain = plain.peek();
        Waiting<S, M> inSlot = firstInSlots();
        return firstPlain == null || (inSlot != null && inSlot.serial < firstPlain.serial) ? inSlot : firstPlain;
    }

    private @Nullable Waiting<S, M> firstInSlots() {
        return inSlots.isEmpty() ? null : inSlots.values().iterator().next();
    }

    /** @param waiting one in a slot, or the first of the others */
    private Waiting<S, M> take(Waiting<S, M> waiting) {
        waitingBytes -= waiting.bytes();
        Key key = waiting.key();
        return key == null ? plain.remove() : requireNonNull(inSlots.remove(key));
    }

    private void resizeLease() {
        long bytes = waitingBytes + countBytes();
        if (lease == null) {
            lease = bytes == 0 ? null : pool.lease(reader.owner(), bytes);
        } else if (bytes == 0) {
            lease.release();
            lease = null;
        } else {
            lease.resize(bytes);
        }
    }
}
