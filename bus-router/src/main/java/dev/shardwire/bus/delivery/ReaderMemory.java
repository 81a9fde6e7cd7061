package dev.shardwire.bus.delivery;

import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The leases for what one socket or feed has yet to write. On the state loop.
 *
 * <p>A reader that keeps up needs none for small messages. They take less than its connection's own write buffer, and
 * so no number of stalled readers can keep them from it.
 */
public final class ReaderMemory {
    private static final int MAX_STEP_BYTES = 64 * 1024;

    /** What a large message costs each of its readers, though they share its data. */
    private static final int BOOKKEEPING_BYTES = 256;

    private final Pool pool;
    private final Object owner;
    private final Executor loop;
    private final AtomicLong bytesOfEarlierRuns;
    private final List<Lease> leasesOfRun = new ArrayList<>(0);
    private long bytesOfRun;

    /** Small messages are leased in growing steps, so that most of them cost no call to the pool. */
    private @Nullable Lease step;

    private long stepBytes;
    private long roomBytes;

    private @Nullable Lease turn;
    private long grantedBytes;

    /** @param subject all readers with the same one have one share of the pool; a reader without has its own */
    ReaderMemory(Pool pool, @Nullable String subject, Executor loop) {
        this.pool = pool;
        this.owner = subject == null ? this : subject;
        this.loop = loop;
        bytesOfEarlierRuns = new AtomicLong();
    }

    private ReaderMemory(ReaderMemory sibling) {
        pool = sibling.pool;
        owner = sibling.owner;
        loop = sibling.loop;
        bytesOfEarlierRuns = sibling.bytesOfEarlierRuns;
    }

    /** For the same socket in another partition. It takes its own turns, and counts what the socket has yet to write. */
    public ReaderMemory sibling() {
        return new ReaderMemory(this);
    }

    /** Whose share of a pool this reader uses. */
    Object owner() {
        return owner;
    }

    /** Of the reader's token. */
    public @Nullable String subject() {
        return owner instanceof String subject ? subject : null;
    }

    public long heldBytes() {
        // It is asked for every delivery, and does no harm by hearing of a write a moment late.
        return bytesOfRun + bytesOfEarlierRuns.getOpaque();
    }

    /**
     * False if there is no room for a message.
     *
     * @param data an array that all readers of the message share, or an empty one
     */
    public boolean take(int otherBytes, byte[] data) {
        return data.length > Pool.SMALL_BYTES
                ? takeLarge(otherBytes + BOOKKEEPING_BYTES, data)
                : takeSmall(otherBytes + data.length);
    }

    /** For several messages at once. False also if together they are not small, since small ones may need no lease. */
    public boolean takeTogether(long bytes) {
        return bytes <= Pool.SMALL_BYTES && takeSmall((int) bytes);
    }

    /** Returns what gives back all that was taken since the last call. Run it once, on any thread. */
    public Runnable endRun() {
        if (step != null && roomBytes > 0) {
            step.resize(stepBytes - roomBytes);
        }
        long bytes = bytesOfRun;
        List<Lease> leases = leasesOfRun.isEmpty() ? List.of() : List.copyOf(leasesOfRun);
        bytesOfEarlierRuns.addAndGet(bytes);
        leasesOfRun.clear();
        bytesOfRun = 0;
        beginStep(null, 0);
        return () -> {
            bytesOfEarlierRuns.addAndGet(-bytes);
            leases.forEach(Lease::release);
        };
    }

    /** Once it is this reader's turn, room for a large message is kept until it takes one or calls {@link #endTurn}. */
    void awaitTurn(long bytes, Runnable granted) {
        turn = pool.await(owner, bytes, loop, () -> {
            grantedBytes = bytes;
            granted.run();
        });
    }

    /** Waits for room in another pool, within this reader's share of it. */
    Lease await(Pool other, long bytes, Runnable granted) {
        return other.await(owner, bytes, loop, granted);
    }

    public boolean isWaiting() {
        return turn != null && grantedBytes == 0;
    }

    void endTurn() {
        if (turn != null) {
            turn.release();
            turn = null;
            grantedBytes = 0;
        }
    }

    private boolean takeSmall(int bytes) {
        if (bytes > roomBytes && !takeStep(bytes)) {
            return false;
        }
        roomBytes -= bytes;
        bytesOfRun += bytes;
        return true;
    }

    private boolean takeStep(int bytes) {
        long unleasedRoom = Pool.SMALL_BYTES - heldBytes();
        if (unleasedRoom > 0) {
            beginStep(null, Math.max(bytes, unleasedRoom));
            return true;
        }
        long wanted = Math.max(bytes, Math.min(2 * stepBytes, MAX_STEP_BYTES));
        Lease lease = pool.tryLease(owner, wanted);
        if (lease != null) {
            leasesOfRun.add(lease);
            beginStep(lease, wanted);
        }
        return lease != null;
    }

    private void beginStep(@Nullable Lease lease, long bytes) {
        step = lease;
        stepBytes = bytes;
        roomBytes = bytes;
    }

    private boolean takeLarge(int ownBytes, byte[] data) {
        Lease lease = leaseShared(data);
        if (lease == null) {
            return false;
        }
        if (!takeSmall(ownBytes)) {
            lease.release();
            return false;
        }
        leasesOfRun.add(lease);
        bytesOfRun += data.length;
        return true;
    }

    private @Nullable Lease leaseShared(byte[] data) {
        if (grantedBytes < data.length) {
            return pool.tryLeaseShared(owner, data, data.length);
        }
        // In this order, or the next waiter would get the room.
        Lease lease = pool.leaseShared(owner, data, data.length);
        endTurn();
        return lease;
    }
}
