package dev.shardwire.bus.commit;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import org.jspecify.annotations.Nullable;

/** The writes of one socket or request to one partition. They keep their order, and share one lease until they are answered. */
public final class PendingWrites {
    private static final int MAX_SPARE_BYTES = 64 * 1024;

    private final Object owner;
    private int unansweredReal;
    private int unansweredSimulated;
    private @Nullable Lease lease;
    private long heldBytes;
    private long leasedBytes;
    private boolean isInterrupted;

    /** @param subject all sockets and requests with the same one have one share of the pool; one without has its own */
    public PendingWrites(@Nullable String subject) {
        owner = subject == null ? this : subject;
    }

    private PendingWrites(PendingWrites sibling) {
        owner = sibling.owner;
    }

    /** For the same socket's writes to another partition. They have one share of the pool. */
    public PendingWrites sibling() {
        return new PendingWrites(this);
    }

    /** Refuses those that still wait, which would otherwise be logged ahead of the repeat of one that has failed. */
    public void interrupt() {
        isInterrupted = true;
    }

    void requireUninterrupted() {
        if (isInterrupted) {
            throw Refusal.unavailable("An earlier publish has failed. Send them again in order.");
        }
    }

    /** False if the owner has used up its share. */
    boolean tryHold(Pool pool, long bytes) {
        if (lease == null) {
            lease = pool.tryLease(owner, bytes);
            if (lease == null) {
                return false;
            }
            leasedBytes = bytes;
        } else if (heldBytes + bytes > leasedBytes) {
            if (!pool.hasRoom(owner, bytes)) {
                return false;
            }
            resize(lease, heldBytes + bytes);
        }
        heldBytes += bytes;
        return true;
    }

    void letGo(long bytes) {
        heldBytes -= bytes;
        if (lease != null && heldBytes == 0) {
            lease.release();
            lease = null;
        } else if (lease != null && leasedBytes > heldBytes + 2 * spareFor(heldBytes)) {
            resize(lease, heldBytes);
        }
    }

    void count(PublishQueue.Lane lane, int change) {
        if (lane == PublishQueue.Lane.REAL) {
            unansweredReal += change;
        } else {
            unansweredSimulated += change;
        }
    }

    boolean hasUnansweredIn(PublishQueue.Lane lane) {
        return (lane == PublishQueue.Lane.REAL ? unansweredReal : unansweredSimulated) > 0;
    }

    private void resize(Lease held, long bytes) {
        leasedBytes = bytes + spareFor(bytes);
        held.resize(leasedBytes);
    }

    /** A busy socket leases ahead, so that the pool is not asked for each message. */
    private static long spareFor(long bytes) {
        return Math.min(bytes, MAX_SPARE_BYTES);
    }
}
