package dev.shardwire.wire.callback;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.scheduler.Schedulers;

/**
 * Calls a client's listeners in order, one at a time. It counts what they have yet to hear, and the client stops adding
 * once they are behind. Use it on the loop; any thread may close.
 */
public final class ListenerQueue {
    private static final Logger log = LoggerFactory.getLogger(ListenerQueue.class);
    private static final long CAUGHT_UP_BYTES = 12 << 20;
    private static final long BEHIND_BYTES = 24 << 20;
    private static final long FULL_BYTES = 32 << 20;
    private static final int OVERHEAD_BYTES = 200;
    private static final long CLOSE_PATIENCE_NANOS = SECONDS.toNanos(1);

    private final EventLoop loop;
    private final @Nullable SerialQueue queue;
    private final List<Runnable> awaitingRoom = new ArrayList<>();
    private final AtomicLong transientBytes = new AtomicLong();
    private List<Call> staged = new ArrayList<>();
    private long stagedBytes;
    private long backlogBytes;
    private volatile boolean closed;
    private volatile @Nullable Call running;
    private volatile @Nullable Thread runningOn;

    private record Call(Recipient recipient, Runnable body) {}

    ListenerQueue(EventLoop loop, boolean onLoop) {
        this.loop = loop;
        queue = onLoop ? null : new SerialQueue();
    }

    public Recipient newRecipient() {
        return new Recipient();
    }

    /** Whoever has calls in the queue should add no more. */
    public boolean isBehind() {
        return backlogBytes >= BEHIND_BYTES;
    }

    /** Nobody should add more. */
    public boolean isFull() {
        return backlogBytes >= FULL_BYTES;
    }

    /** About how much memory the calls that wait hold on to. */
    public long backlogBytes() {
        return backlogBytes;
    }

    /** Runs on the loop once the listeners have caught up. Call it only while they are behind. */
    public void whenCaughtUp(Runnable resume) {
        awaitingRoom.add(resume);
    }

    /** As {@link Recipient#close} for all, without waiting. */
    public void close() {
        closed = true;
    }

    /** Waits as {@link Recipient#close} does. */
    public void awaitReturn() {
        awaitReturnOf(running);
    }

    private void handOver(SerialQueue to) {
        List<Call> batch = staged;
        long bytes = stagedBytes;
        staged = new ArrayList<>();
        stagedBytes = 0;
        to.execute(() -> {
            runningOn = Thread.currentThread();
            for (Call call : batch) {
                // Set before the call looks whether it is closed, so that a closing thread sees one or the other.
                running = call;
                run(call.recipient, call.body);
                // A listener's interrupt must not fail the next one's wait.
                Thread.interrupted();
            }
            running = null;
            // A loop that is shutting down takes no more tasks, and has no more use for the count.
            if (!loop.isShuttingDown()) {
                loop.execute(() -> onHandled(bytes));
            }
        });
    }

    private void onHandled(long bytes) {
        backlogBytes -= bytes;
        if (backlogBytes <= CAUGHT_UP_BYTES && !awaitingRoom.isEmpty()) {
            List<Runnable> resuming = List.copyOf(awaitingRoom);
            awaitingRoom.clear();
            resuming.forEach(Runnable::run);
        }
    }

    private void run(Recipient recipient, Runnable body) {
        if (closed || recipient.closed) {
            return;
        }
        try {
            body.run();
        } catch (Throwable failure) {
            // Kotlin throws checked exceptions, and an assertion throws an Error.
            log.error("A listener failed", failure);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void awaitReturnOf(@Nullable Call call) {
        boolean mayWait = !loop.inEventLoop() && !Schedulers.isInNonBlockingThread();
        if (call == null || !mayWait || Thread.currentThread().equals(runningOn)) {
            return;
        }
        // The listener may itself be waiting for this thread.
        long deadline = System.nanoTime() + CLOSE_PATIENCE_NANOS;
        while (running == call && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(MICROSECONDS.toNanos(100));
        }
    }

    /** One listener's place in the queue. */
    public final class Recipient {
        private volatile boolean closed;
        private volatile @Nullable TransientLine transients;

        private Recipient() {}

        /** A queue for this recipient's handler, which starts nothing once the recipient or its client is closed. */
        public HandlerQueue newHandlerQueue(int concurrency) {
            Executor threads = queue == null ? Runnable::run : SerialQueue.THREADS;
            return new HandlerQueue(threads, concurrency, () -> closed || ListenerQueue.this.closed);
        }

        /** @param bytes about how much memory the call holds on to */
        public void call(long bytes, Runnable body) {
            SerialQueue to = queue;
            if (to == null) {
                run(this, body);
                return;
            }
            if (staged.isEmpty()) {
                // After the loop's present work, so that all the frames of one read share a hand-over.
                loop.execute(() -> handOver(to));
            }
            staged.add(new Call(this, body));
            stagedBytes += bytes + OVERHEAD_BYTES;
            backlogBytes += bytes + OVERHEAD_BYTES;
        }

        /** Within one call, makes several as if each had been queued by itself. */
        public void forEach(int count, IntConsumer body) {
            for (int i = 0; i < count; i++) {
                int index = i;
                run(this, () -> body.accept(index));
                if (queue != null) {
                    Thread.interrupted();
                }
            }
        }

        /**
         * Hands over a transient message. Those have a bound of their own, so add them however far the listeners are behind.
         *
         * @param slot if not null, the message replaces one that waits with an equal slot
         * @param skipped how many of the slot the service has left out before it
         * @param body is told how many were left out in all
         */
        public void callTransient(@Nullable Object slot, long bytes, long skipped, LongConsumer body) {
            if (queue == null) {
                run(this, () -> body.accept(skipped));
                return;
            }
            TransientLine line = transients;
            if (line == null) {
                line = new TransientLine(transientBytes);
                transients = line;
            }
            if (line.add(slot, bytes, skipped, body)) {
                call(0, line::takeTurn);
            }
            if (closed) {
                line.clear();
            }
        }

        /** No call starts after this. On a thread that may block, it waits up to a second for one that is running. */
        public void close() {
            closed = true;
            TransientLine line = transients;
            if (line != null) {
                line.clear();
            }
            Call call = running;
            if (call != null && call.recipient == this) {
                awaitReturnOf(call);
            }
        }
    }
}
