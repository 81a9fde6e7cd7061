package dev.shardwire.wire.callback;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/**
 * Runs one handler's calls or jobs, so many at a time and on threads of their own, so that a slow one holds up no listener
 * and no other handler. They start in order. A handler that returns a future gives its thread back.
 */
public final class HandlerQueue {
    static final long MAX_WAITING_BYTES = 16 << 20;

    private static final Logger log = LoggerFactory.getLogger(HandlerQueue.class);

    private static final int OVERHEAD_BYTES = 256;

    private final Executor threads;
    private final int concurrency;
    private final BooleanSupplier isClosed;
    private final Queue<Waiting> waiting = new ArrayDeque<>();
    private long waitingBytes;
    /** The threads that are in the handler or on their way to it. */
    private int running;

    private boolean isThreadStarting;

    /** One that was taken ends with exactly one of {@link #onDone} and {@link #onSkipped}, on any thread. */
    public interface Task {
        /** Asked just before {@link #run}, on the same thread. */
        boolean hasExpired();

        /** The user's code. If it returns a future or a {@code Mono}, that gives the outcome. */
        @Nullable
        Object run() throws Exception;

        void onDone(@Nullable Object value, @Nullable Throwable thrown);

        /** It has expired, or its handler was closed, and it will never run. */
        void onSkipped();
    }

    private record Waiting(Task task, long bytes) {}

    HandlerQueue(Executor threads, int concurrency, BooleanSupplier isClosed) {
        if (concurrency < 1) {
            throw new IllegalArgumentException("A handler must run at least 1 at a time, not " + concurrency + ".");
        }
        this.threads = threads;
        this.concurrency = concurrency;
        this.isClosed = isClosed;
    }

    /** False if too much waits already, and then the task is not taken. */
    public boolean offer(long bytes, Task task) {
        skipUnwanted();
        synchronized (this) {
            if (running == concurrency && waitingBytes > MAX_WAITING_BYTES) {
                return false;
            }
            waiting.add(new Waiting(task, bytes + OVERHEAD_BYTES));
            waitingBytes += bytes + OVERHEAD_BYTES;
        }
        startThreadIfNeeded();
        return true;
    }

    /** Ends those at the front that will never run, without waiting for a thread to be free. After a close, that is all. */
    public void skipUnwanted() {
        takeUnwanted().forEach(Task::onSkipped);
    }

    private synchronized List<Task> takeUnwanted() {
        List<Task> unwanted = new ArrayList<>();
        while (!waiting.isEmpty() && !isWanted(waiting.element().task)) {
            unwanted.add(take());
        }
        return unwanted;
    }

    private boolean isWanted(Task task) {
        return !isClosed.getAsBoolean() && !task.hasExpired();
    }

    /**
     * One at a time, and each starts the next if tasks still wait. So a slow handler gets all its threads, and a quick one
     * has done its tasks before most of them would have woken.
     */
    private void startThreadIfNeeded() {
        synchronized (this) {
            if (waiting.isEmpty() || isThreadStarting || running == concurrency) {
                return;
            }
            isThreadStarting = true;
            running++;
        }
        try {
            threads.execute(this::work);
        } catch (OutOfMemoryError noThread) {
            log.error("A handler could not get another thread, so its work waits", noThread);
            synchronized (this) {
                isThreadStarting = false;
                running--;
            }
        }
    }

    private void work() {
        synchronized (this) {
            isThreadStarting = false;
        }
        for (Task task = next(); task != null; task = next()) {
            startThreadIfNeeded();
            run(task);
        }
    }

    private void run(Task task) {
        if (!isWanted(task)) {
            task.onSkipped();
            return;
        }
        Object value = null;
        Throwable thrown = null;
        try {
            value = task.run();
            if (value instanceof Mono<?> mono) {
                value = mono.toFuture();
            }
        } catch (Throwable failure) {
            // Also an Error, such as an assertion's, since every call must end.
            thrown = failure;
        }
        // One handler's interrupt must not fail the next one's wait.
        Thread.interrupted();
        if (value instanceof CompletionStage<?> later) {
            later.whenComplete(task::onDone);
        } else {
            task.onDone(value, thrown);
        }
    }

    private synchronized @Nullable Task next() {
        if (waiting.isEmpty()) {
            running--;
            return null;
        }
        return take();
    }

    private Task take() {
        Waiting first = waiting.remove();
        waitingBytes -= first.bytes;
        return first.task;
    }
}
