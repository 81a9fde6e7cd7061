package dev.shardwire.bench.load;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Counts one receiver's numbered messages, and fails the run on a hole, a repeat or a swap. They come on one thread at a
 * time, and any thread may read the count.
 */
public final class Tally {
    private final long first;
    /** Opaque access shows it to other threads without the cost of a fence. */
    private final AtomicLong next;

    private @Nullable LongConsumer listener;

    public Tally() {
        this(0);
    }

    public Tally(long first) {
        this.first = first;
        next = new AtomicLong(first);
    }

    public void arrived(long number) {
        long due = next.getOpaque();
        if (number != due) {
            throw new IllegalStateException("Message " + number + " arrived when " + due + " was due");
        }
        next.setOpaque(due + 1);
        if (listener != null) {
            listener.accept(number);
        }
    }

    /** Counts, from any thread, messages that have no order to keep. Returns the new count. */
    public long add(int count) {
        return next.addAndGet(count) - first;
    }

    public long count() {
        return next.getOpaque() - first;
    }

    public void listen(LongConsumer arrivals) {
        listener = arrivals;
    }
}
