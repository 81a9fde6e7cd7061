package dev.shardwire.wire.memory;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Memory that owners, such as senders or sockets, share fairly. Any thread may call it.
 *
 * <p>A quarter is a reserve for owners that hold little. Of the rest, the common part, an owner gets more only while it
 * holds less than is still free. So those who hold the most are the first to be refused, and small messages go on
 * passing when large ones no longer do. The last lease may overdraw the common part, so none is too large for an idle
 * pool. A lease of no bytes needs room for one, since it is taken in order to grow.
 */
public final class Pool {
    /** An owner draws on the reserve while it holds no more than this. */
    public static final int SMALL_BYTES = 16 * 1024;

    private static final class Account {
        long heldBytes;
    }

    private final String name;
    private final long reserveBytes;
    private final long commonBytes;
    private final long maxOwnerBytes;
    private final Map<Object, Account> accounts = new HashMap<>();
    private final IdentityHashMap<Object, Block> sharedBlocks = new IdentityHashMap<>();
    private final Waiters waiters = new Waiters();
    private long usedOfReserve;
    private long usedOfCommon;

    Pool(String name, long sizeBytes, long maxOwnerBytes) {
        this.name = name;
        this.maxOwnerBytes = maxOwnerBytes;
        reserveBytes = sizeBytes / 4;
        commonBytes = sizeBytes - reserveBytes;
    }

    /** Null if the owner has used up its share. Owners are compared by {@code equals}. */
    public synchronized @Nullable Lease tryLease(Object owner, long bytes) {
        return hasRoom(owner, bytes) ? lease(owner, bytes) : null;
    }

    /**
     * For bytes that many get, such as one message to a crowd. They count once for each owner, and once for the pool.
     * While anybody holds them, an owner that holds little gets them even from a full pool.
     *
     * @param shared stands for the bytes, by its identity
     */
    public synchronized @Nullable Lease tryLeaseShared(Object owner, Object shared, long bytes) {
        Block block = sharedBlocks.get(shared);
        long held = heldBytes(owner);
        boolean holdsLittle = held <= SMALL_BYTES && held < maxOwnerBytes;
        boolean needsNoRoom = block != null && (holdsLittle || block.isSharedBy(owner));
        return needsNoRoom || admits(held, bytes) ? leaseShared(owner, shared, bytes) : null;
    }

    /** For bytes that are in memory already. The caller slows or drops something while {@link #isOverdrawn}. */
    public synchronized Lease lease(Object owner, long bytes) {
        return hold(new Lease(this, owner, new Block(null, bytes)));
    }

    /** As {@link #tryLeaseShared}, but never refused: for a caller that holds a lease which this one replaces. */
    public synchronized Lease leaseShared(Object owner, Object shared, long bytes) {
        return hold(new Lease(this, owner, sharedBlocks.computeIfAbsent(shared, first -> new Block(shared, bytes))));
    }

    /**
     * Waits in turn, and runs {@code granted} on the executor once the lease is held, unless it is released before that.
     * Owners take turns, each owner's leases keep their order, and one that is over its share holds up nobody else.
     */
    public Lease await(Object owner, long bytes, Executor executor, Runnable granted) {
        Lease lease = new Lease(this, owner, new Block(null, bytes));
        Runnable onGrant = () -> executor.execute(() -> {
            if (lease.state == Lease.State.HELD) {
                granted.run();
            }
        });
        synchronized (this) {
            if (waiters.has(owner) || !hasRoom(owner, bytes)) {
                waiters.add(lease, onGrant);
                return lease;
            }
            hold(lease);
        }
        onGrant.run();
        return lease;
    }

    public synchronized boolean hasRoom(Object owner, long bytes) {
        return admits(heldBytes(owner), bytes);
    }

    /** How much more the owner can take, piece by piece, before it is refused. */
    public synchronized long roomBytes(Object owner) {
        long held = heldBytes(owner);
        long ofReserve = Math.min(SMALL_BYTES - held, reserveBytes - usedOfReserve);
        long ofCommon = (commonBytes - usedOfCommon - held + 1) / 2;
        return Math.max(0, Math.min(maxOwnerBytes - held, Math.max(ofReserve, ofCommon)));
    }

    public synchronized long heldBytes(Object owner) {
        Account account = accounts.get(owner);
        return account == null ? 0 : account.heldBytes;
    }

    public synchronized boolean isOverdrawn() {
        return usedBytes() > sizeBytes();
    }

    /** The owner that holds the most, of a pool that is not empty. */
    public synchronized Object largestOwner() {
        return Collections.max(accounts.entrySet(), Comparator.comparingLong(owner -> owner.getValue().heldBytes))
                .getKey();
    }

    public String name() {
        return name;
    }

    public long sizeBytes() {
        return reserveBytes + commonBytes;
    }

    public synchronized long usedBytes() {
        return usedOfReserve + usedOfCommon;
    }

    public synchronized int waitingLeases() {
        return waiters.size();
    }

    void release(Lease lease) {
        List<Runnable> granted;
        synchronized (this) {
            if (lease.state == Lease.State.RELEASED) {
                return;
            }
            if (lease.state == Lease.State.WAITING) {
                waiters.remove(lease);
            } else {
                giveBack(lease);
            }
            lease.state = Lease.State.RELEASED;
            granted = grantWaiting();
        }
        granted.forEach(Runnable::run);
    }

    void resize(Lease lease, long newBytes) {
        if (lease.block.identity != null) {
            throw new IllegalStateException("Shared bytes cannot be resized");
        }
        Block.checked(newBytes);
        List<Runnable> granted;
        synchronized (this) {
            if (lease.state != Lease.State.HELD) {
                return;
            }
            giveBack(lease);
            lease.block.bytes = newBytes;
            hold(lease);
            granted = grantWaiting();
        }
        granted.forEach(Runnable::run);
    }

    private boolean admits(long held, long bytes) {
        return held < maxOwnerBytes && (held < commonBytes - usedOfCommon || fitsReserve(held, bytes));
    }

    private boolean fitsReserve(long held, long bytes) {
        return Math.max(1, bytes) <= Math.min(SMALL_BYTES - held, reserveBytes - usedOfReserve);
    }

    private Lease hold(Lease lease) {
        Block block = lease.block;
        if (!block.hasSharers()) {
            block.inReserve = fitsReserve(heldBytes(lease.owner), block.bytes);
            use(block, block.bytes);
        }
        if (block.addLease(lease.owner)) {
            charge(lease.owner, block.bytes);
        }
        lease.state = Lease.State.HELD;
        return lease;
    }

    private void giveBack(Lease lease) {
        Block block = lease.block;
        if (block.removeLease(lease.owner)) {
            charge(lease.owner, -block.bytes);
        }
        if (!block.hasSharers()) {
            use(block, -block.bytes);
            if (block.identity != null) {
                sharedBlocks.remove(block.identity);
            }
        }
    }

    private void use(Block block, long bytes) {
        if (block.inReserve) {
            usedOfReserve += bytes;
        } else {
            usedOfCommon += bytes;
        }
    }

    private void charge(Object owner, long bytes) {
        Account account = accounts.computeIfAbsent(owner, first -> new Account());
        account.heldBytes += bytes;
        if (account.heldBytes == 0) {
            accounts.remove(owner);
        }
    }

    /** Returns what tells the waiters, to be run outside the lock. */
    private List<Runnable> grantWaiting() {
        if (waiters.size() == 0) {
            return List.of();
        }
        List<Runnable> granted = new ArrayList<>();
        // A full pool has many waiters and many releases, so look through them only if even one could fit.
        while (waiters.size() > 0 && admits(0, waiters.smallestBytes())) {
            Lease next = waiters.nextInTurn(lease -> hasRoom(lease.owner, lease.block.bytes));
            if (next == null) {
                break;
            }
            granted.add(waiters.remove(next));
            hold(next);
        }
        return granted;
    }
}
