package dev.shardwire.wire.socket;

/**
 * Bounds the memory of a client's unanswered messages. Those that wait for a part of the service, such as a partition, have
 * a bound of their own, so that they leave room for the rest.
 */
public final class Backlog {
    private static final long MAX_BYTES = 32 << 20;

    private final ByteQuota queued = new ByteQuota(MAX_BYTES);

    /** Touched only on the client's loop. */
    private long setAsideBytes;

    /** On any thread, so that the bound also covers the messages on their way to the loop. */
    public boolean reserve(int weight) {
        return queued.reserve(weight);
    }

    public void release(int weight) {
        queued.release(weight);
    }

    /** Moves what was reserved to the other bound, if that has room. */
    public boolean setAside(int weight) {
        if (setAsideBytes > MAX_BYTES) {
            return false;
        }
        setAsideBytes += weight;
        release(weight);
        return true;
    }

    public void releaseSetAside(int weight) {
        setAsideBytes -= weight;
    }
}
