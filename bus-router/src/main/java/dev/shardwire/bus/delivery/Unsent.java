package dev.shardwire.bus.delivery;

import java.util.concurrent.atomic.AtomicLong;

/** The bytes that all outlets together have taken and not yet written. Past its bound, each takes only a little. */
public final class Unsent {
    private static final int ALWAYS_ALLOWED_BYTES = 16 * 1024;

    private final long maxBytes;
    private final AtomicLong written = new AtomicLong();
    private final LargeMessages large;
    private long taken;

    public Unsent(long maxBytes) {
        this.maxBytes = maxBytes;
        large = new LargeMessages(maxBytes);
    }

    /** A large message needs room here as well. */
    public LargeMessages large() {
        return large;
    }

    /** On the state loop. */
    public void add(long bytes) {
        taken += bytes;
    }

    /** On any thread, also for bytes that never will be written. */
    public void remove(long bytes) {
        written.addAndGet(bytes);
    }

    /** Whether an outlet that holds this much may take another message. On the state loop. */
    public boolean allowsMore(long heldBytes) {
        return heldBytes < ALWAYS_ALLOWED_BYTES || taken - written.get() < maxBytes;
    }
}
