package dev.shardwire.naming.sync;

import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * One reader's lease for the answer that it is reading. A reader that finds no room drops its answer, waits in turn, and
 * makes the answer afresh, so it holds nothing meanwhile. Any thread may call it.
 */
public final class Reservation {
    private final Pool pool;
    private final Object caller;
    private @Nullable Lease lease;
    private long wantedBytes;
    private boolean waiting;
    private boolean closed;

    public Reservation(Pool pool, Object caller) {
        this.pool = pool;
        this.caller = caller;
    }

    /** If false, the reader should {@link #await} its turn. */
    public synchronized boolean tryTake(long bytes) {
        if (closed || waiting) {
            return false;
        }
        // An answer that grew a little keeps its turn, or a busy registry would never let it through.
        if (lease != null && bytes <= 2 * wantedBytes) {
            lease.resize(bytes);
        } else {
            release();
            lease = pool.tryLease(caller, bytes);
        }
        wantedBytes = bytes;
        return lease != null;
    }

    /** Calls back on the executor when there is room for what {@link #tryTake} was refused. */
    public synchronized void await(Executor executor, Runnable onTurn) {
        release();
        if (!closed) {
            waiting = true;
            lease = pool.await(caller, wantedBytes, executor, () -> {
                if (endWait()) {
                    onTurn.run();
                }
            });
        }
    }

    public synchronized boolean isWaiting() {
        return waiting;
    }

    /** The answer was written, or the reader gave up waiting. */
    public synchronized void release() {
        waiting = false;
        if (lease != null) {
            lease.release();
            lease = null;
        }
    }

    /** The reader has gone, so an answer that is still being made for it gets no room. */
    public synchronized void close() {
        closed = true;
        release();
    }

    private synchronized boolean endWait() {
        boolean wasWaiting = waiting;
        waiting = false;
        return wasWaiting;
    }
}
