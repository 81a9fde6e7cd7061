package dev.shardwire.wire.socket;

import java.util.concurrent.atomic.AtomicLong;

/** Bounds the memory of a client's unanswered requests. On any thread, so that it covers those on their way to the loop. */
public final class ByteQuota {
    /** About what a request costs besides its data. */
    public static final int OVERHEAD_BYTES = 256;

    private final long maxBytes;
    private final AtomicLong usedBytes = new AtomicLong();

    public ByteQuota(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** The last one may pass the bound, so that no request is too large for it. */
    public boolean reserve(int bytes) {
        if (usedBytes.getAndAdd(bytes) > maxBytes) {
            release(bytes);
            return false;
        }
        return true;
    }

    public void release(int bytes) {
        usedBytes.addAndGet(-bytes);
    }
}
