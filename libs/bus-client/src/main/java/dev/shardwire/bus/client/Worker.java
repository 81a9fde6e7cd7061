package dev.shardwire.bus.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.wire.call.Unfinished;
import dev.shardwire.wire.callback.HandlerQueue;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** One member of a work queue. It extends the time of the jobs that it holds, and never starts one that it may have lost. */
public final class Worker extends Receiver {
    private final WorkQueue queue;
    private final ReceiverListener listener;
    private final AsyncJobHandler handler;
    private final HandlerQueue jobs;

    // Touched only on the client's loop.
    private final Map<String, HeldJob> held = new HashMap<>();
    private final Unfinished holding = new Unfinished();
    private @Nullable String epoch;
    private @Nullable CompletableFuture<Void> freeToLeave;

    private record Subscribe(
            String sub,
            String bus,
            String pattern,
            String queue,
            int prefetch,
            @Nullable Double ackSeconds,
            @Nullable Integer maxAttempts) {}

    Worker(Context context, WorkQueue queue, ReceiverListener listener, AsyncJobHandler handler) {
        super(context, queue.bus(), listener);
        this.queue = queue;
        this.listener = listener;
        this.handler = handler;
        jobs = recipient.newHandlerQueue(queue.prefetch());
    }

    /** As {@link #closeWithin} 2 s, without waiting. */
    @Override
    public void close() {
        closeWithin(BusClient.CLOSE_PATIENCE);
    }

    /**
     * No further job starts, and those that wait go back without using an attempt. The worker leaves the queue when the running ones are done, or else after this long, and then
     * they are lost.
     *
     * @return completes when it has left
     */
    public CompletableFuture<Void> closeWithin(Duration patience) {
        recipient.close();
        return context.callbacks().call(left -> leave(patience, left));
    }

    @Override
    byte[] request() {
        // The clock must be known by the time of the first job.
        context.socket().clock();
        Duration ackTime = queue.ackTime();
        Double ackSeconds = ackTime == null ? null : ackTime.toMillis() / 1_000.0;
        return Json.frame(
                "subscribe",
                new Subscribe(
                        label(),
                        bus(),
                        queue.pattern(),
                        queue.name(),
                        queue.prefetch(),
                        ackSeconds,
                        queue.maxAttempts()));
    }

    @Override
    void onAccepted(Frame ok) {
        String before = epoch;
        epoch = ok.text("epoch");
        if (before != null && !before.equals(epoch)) {
            recipient.call(0, listener::onGap);
        }
        super.onAccepted(ok);
    }

    /**
     * Leaving gives back all that it holds, so to leave at once would have the running jobs done twice. Their deadlines
     * bound the wait. If the router serves it again meanwhile, there is no need to leave, and this never completes.
     */
    @Override
    CompletableFuture<Void> whenFreeToLeave() {
        CompletableFuture<Void> free = freeToLeave;
        if (free == null || free.isDone()) {
            free = holding.whenNone();
            freeToLeave = free;
        }
        return free;
    }

    boolean holdsJobs() {
        return !held.isEmpty();
    }

    /** The router has reached Redis for one of its jobs. */
    void onServed() {
        if (freeToLeave != null) {
            freeToLeave.cancel(false);
            freeToLeave = null;
        }
    }

    @Override
    void onFrame(Frame frame) {
        if (frame.type().equals("message")) {
            onJob(frame);
        } else if (frame.type().equals("gap")) {
            epoch = frame.text("epoch");
            // Redis may have forgotten who holds them.
            List.copyOf(held.values()).forEach(HeldJob::extend);
            recipient.call(0, listener::onGap);
        }
    }

    @Override
    void onInterrupted() {
        List.copyOf(held.values()).forEach(job -> job.lose("its worker's subscription ended"));
        jobs.skipUnwanted();
    }

    @Override
    void onClientClosing() {
        leave(BusClient.CLOSE_PATIENCE, new CompletableFuture<>());
    }

    void onReleased(HeldJob job) {
        held.remove(job.message().id(), job);
        holding.end();
    }

    private void onJob(Frame frame) {
        HeldJob job = new HeldJob(this, frame, handler);
        holding.begin();
        HeldJob earlier = held.put(job.message().id(), job);
        if (earlier != null) {
            earlier.lose("it was handed out again");
        }
        job.keep();
        if (!jobs.offer(frame.sizeBytes(), job)) {
            job.onSkipped();
        }
    }

    private void leave(Duration patience, CompletableFuture<Void> left) {
        if (isRemoved()) {
            left.complete(null);
            return;
        }
        // Jobs may be on their way until the answer, and to leave before it would cost them an attempt.
        holding.begin();
        context.socket()
                .request(Json.frame("drain", Map.of("sub", label())))
                .whenComplete((ok, failure) -> holding.end());
        jobs.skipUnwanted();
        context.unfinished().begin();
        CompletableFuture<Void> due = holding.whenNone();
        Future<?> timer =
                context.callbacks().loop().schedule(() -> due.complete(null), patience.toMillis(), MILLISECONDS);
        due.thenRun(() -> {
            timer.cancel(false);
            context.owner().remove(this);
            context.unfinished().end();
            left.complete(null);
        });
    }
}
