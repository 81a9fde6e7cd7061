package dev.shardwire.bus.client;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the memory of unanswered publishes. Those that wait for a partition have a bound of their own, so that they leave
 * room for the rest.
 */
final class Backlog {
    private static final long MAX_BYTES = 32 << 20;
    private static final int OVERHEAD_BYTES = 256;

    private final AtomicLong queuedBytes = new AtomicLong();

    /** Touched only on the client's loop. */
    private long setAsideBytes;

    static int weight(Publication publication) {
        return publication.data().bytes().length + OVERHEAD_BYTES;
    }

    /** On any thread, so that the bound also covers the publishes on their way to the loop. */
    boolean reserve(int weight) {
        if (queuedBytes.getAndAdd(weight) > MAX_BYTES) {
            release(weight);
            return false;
        }
        return true;
    }

    void release(int weight) {
        queuedBytes.addAndGet(-weight);
    }

    /** Moves what was reserved to the other bound, if that has room. */
    boolean setAside(int weight) {
        if (setAsideBytes > MAX_BYTES) {
            return false;
        }
        setAsideBytes += weight;
        release(weight);
        return true;
    }

    void releaseSetAside(int weight) {
        setAsideBytes -= weight;
    }
}
