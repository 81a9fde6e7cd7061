package dev.shardwire.bus.delivery;

import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.Positions;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.routing.PatternIndex;
import dev.shardwire.bus.topology.Bus;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One reading of the messages that reached a bus, newest first. On the state loop.
 *
 * <p>The log can only be read forwards, so this reads ever earlier windows of it, and goes through each from its end.
 */
public final class Lookback {
    /** What one read of the log brings at most. */
    private static final int MAX_WINDOW_ENTRIES = 256;

    /** A quiet bus must not cost a reading of the whole log. It leaves room to halve the window down to one entry. */
    private static final int MAX_READS = 32;

    public interface Taker {
        /** False if it has no room for the message, which ends the reading. */
        boolean take(NumberedBatch batch, int index);
    }

    /**
     * @param head the end of the log when the reading began
     * @param next where to go on; null if no older message is left
     * @param missed whether messages since {@code after} may be missing
     */
    public record End(Cursor head, @Nullable Cursor next, boolean missed) {}

    private final History history;
    private final PatternIndex<Bus> wanted = new PatternIndex<>();
    private final Taker taker;
    private final Cursor head;
    private final boolean hasAfter;

    // What is left to read: the positions from the one, and before the other.
    private long from;
    private long before;

    private int windowEntries = MAX_WINDOW_ENTRIES;
    private int reads;
    private boolean missed;

    public Lookback(
            Dispatcher dispatcher,
            Bus bus,
            String pattern,
            @Nullable Cursor after,
            @Nullable Cursor before,
            Taker taker) {
        State state = dispatcher.state();
        Start start = after == null ? Start.oldest(bus) : Start.after(after, bus, state);
        this.taker = taker;
        history = dispatcher.history();
        head = state.head();
        hasAfter = after != null;
        missed = start.promise() == Start.Promise.GAP;
        from = (missed ? Start.oldest(bus) : start).position();
        this.before = Math.min(head.position() + 1, before == null ? Long.MAX_VALUE : before.position());
        wanted.add(pattern, bus.path(), bus);
    }

    public CompletableFuture<End> read() {
        if (from >= before || reads++ == MAX_READS) {
            return CompletableFuture.completedFuture(end());
        }
        long last = Positions.entry(before - 1);
        long first = Math.max(Positions.entry(from), last - windowEntries + 1);
        return history.read(first)
                .thenCompose(chunk -> take(chunk, first, last) ? read() : CompletableFuture.completedFuture(end()));
    }

    /** Says whether the taker has room for more. */
    private boolean take(History.Chunk chunk, long first, long last) {
        if (chunk.firstEntry() > first) {
            from = Positions.of(chunk.firstEntry(), 0);
            missed |= hasAfter;
        }
        if (chunk.firstEntry() + chunk.batches().size() <= last) {
            windowEntries = Math.max(1, chunk.batches().size() / 2);
            return true;
        }
        windowEntries = Math.min(MAX_WINDOW_ENTRIES, 2 * windowEntries);
        for (long entry = last; entry >= chunk.firstEntry(); entry--) {
            if (!take(chunk.batches().get((int) (entry - chunk.firstEntry())))) {
                return false;
            }
        }
        return true;
    }

    private boolean take(NumberedBatch batch) {
        for (int index = batch.size(); index >= 1; index--) {
            // The cursor of an entry's last message lies at the entry's end, and not at its own position.
            long position = batch.cursor(index).position();
            if (position < before && Positions.of(batch.number(), index) >= from && isWanted(batch, index)) {
                if (!taker.take(batch, index)) {
                    return false;
                }
                before = position;
            }
        }
        before = Positions.of(batch.number(), 0);
        return true;
    }

    private boolean isWanted(NumberedBatch batch, int index) {
        return !wanted.matching(batch.logged(index).envelope()).isEmpty()
                && !batch.outgoing(index).isClear();
    }

    private End end() {
        return new End(head, from < before ? new Cursor(head.epoch(), before) : null, missed);
    }
}
