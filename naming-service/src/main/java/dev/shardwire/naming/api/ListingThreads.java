package dev.shardwire.naming.api;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Comparator;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The threads that filter, sort and encode listings, which takes far too long for the one that beats and commits. */
final class ListingThreads implements AutoCloseable {
    private static final int THREADS = 2;

    /** Roughly what a waiting HTTP request weighs. */
    private static final int REQUEST_BYTES = 2_048;

    private final Pool pool;
    private final AtomicLong arrivals = new AtomicLong();
    private final ExecutorService threads = new ThreadPoolExecutor(
            THREADS,
            THREADS,
            0,
            TimeUnit.SECONDS,
            new PriorityBlockingQueue<>(),
            new DefaultThreadFactory("listing", true));

    /** @param queuedBytes what its caller had waiting, so that one who asks for much delays only itself */
    private record Job(long queuedBytes, long arrival, Lease lease, Runnable work)
            implements Runnable, Comparable<Job> {
        private static final Comparator<Job> ORDER =
                Comparator.comparingLong(Job::queuedBytes).thenComparingLong(Job::arrival);

        @Override
        public void run() {
            lease.release();
            work.run();
        }

        @Override
        public int compareTo(Job other) {
            return ORDER.compare(this, other);
        }
    }

    ListingThreads(Pool pool) {
        this.pool = pool;
    }

    /** Throws a {@link Refusal} if the caller has too many waiting. */
    void execute(Object caller, Runnable work) {
        Lease lease = pool.tryLease(caller, REQUEST_BYTES);
        if (lease == null) {
            throw Refusal.unavailable("Too many of your listings are waiting. Try again, or use the socket.");
        }
        threads.execute(new Job(pool.heldBytes(caller), arrivals.incrementAndGet(), lease, work));
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
