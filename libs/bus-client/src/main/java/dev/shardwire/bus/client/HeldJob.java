package dev.shardwire.bus.client;

import static dev.shardwire.wire.json.JsonStrings.quote;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.callback.Callbacks;
import dev.shardwire.wire.callback.HandlerQueue;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.socket.ReconnectingSocket;
import dev.shardwire.wire.socket.ServiceClock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A job from its arrival until the router has taken its {@code ack} or {@code nack}, or until it is lost. Its time is
 * extended from the client's event loop, whatever its handler does.
 */
final class HeldJob implements Job, HandlerQueue.Task {
    private static final Logger log = LoggerFactory.getLogger(Worker.class);
    private static final long RETRY_MILLIS = 250;

    private final Worker worker;
    private final Callbacks callbacks;
    private final ReconnectingSocket socket;
    private final ServiceClock clock;
    private final AsyncJobHandler handler;
    private final Message message;
    private final Ref ref;
    private final CompletableFuture<Void> lost = new CompletableFuture<>();
    private volatile long deadlineMs;
    private volatile boolean started;
    private volatile boolean settled;

    /** Stays set, so that an extension which arrives late does not take back what the handler was told. */
    private volatile boolean mayBeLost;

    // Touched only on the loop.
    private @Nullable Future<?> timer;
    private boolean finishing;
    private boolean released;

    private record Ref(String sub, String id, int attempt) {}

    HeldJob(Worker worker, Frame frame, AsyncJobHandler handler) {
        this.worker = worker;
        this.handler = handler;
        callbacks = worker.context.callbacks();
        socket = worker.context.socket();
        clock = socket.clock();
        message = Message.of(frame);
        ref = new Ref(worker.label(), message.id(), (int) frame.integer("attempt", 1));
        deadlineMs = frame.integer("deadlineMs", 0);
    }

    @Override
    public Message message() {
        return message;
    }

    @Override
    public int attempt() {
        return ref.attempt;
    }

    @Override
    public boolean isLost() {
        if (!settled && clock.millisUntil(deadlineMs) == 0) {
            mayBeLost = true;
        }
        return mayBeLost;
    }

    @Override
    public CompletableFuture<Void> lost() {
        return callbacks.copy(lost);
    }

    @Override
    public boolean hasExpired() {
        return isLost();
    }

    @Override
    public Object run() throws Exception {
        started = true;
        return requireNonNull(handler.handle(this), "The handler returned no future.");
    }

    @Override
    public void onDone(@Nullable Object value, @Nullable Throwable thrown) {
        if (thrown != null) {
            log.warn("Attempt {} at the job {} failed", ref.attempt, ref.id, Futures.causeOf(thrown));
        }
        callbacks.onLoop(() -> finish(thrown == null ? "ack" : "nack"));
    }

    /** One whose time is over is the router's again already. */
    @Override
    public void onSkipped() {
        callbacks.onLoop(() -> {
            if (isLost()) {
                release();
            } else {
                finish("nack");
            }
        });
    }

    /** Extends it after a third of its time, which leaves the rest for trying again. */
    void keep() {
        runIn(clock.millisUntil(deadlineMs) / 3, this::extend);
    }

    void extend() {
        if (!finishing) {
            send("extend", this::extend, ok -> {
                deadlineMs = ok.integer("deadlineMs", 0);
                keep();
            });
        }
    }

    void lose(String why) {
        if (released) {
            return;
        }
        mayBeLost = true;
        if (started) {
            log.warn("The job {} was lost, and may run again: {}", ref.id, why);
        }
        release();
        lost.complete(null);
    }

    private void finish(String type) {
        finishing = true;
        send(type, () -> finish(type), ok -> {
            settled = true;
            release();
        });
    }

    /** Tries again during an outage, until the job's time is over. */
    private void send(String type, Runnable again, Consumer<Frame> onOk) {
        if (released) {
            return;
        }
        // An ack may still be in time, by the router's own clock.
        if (clock.isStopped() || (!finishing && isLost())) {
            lose("its time is over");
            return;
        }
        boolean isExtension = !finishing;
        runIn(Math.max(clock.millisUntil(deadlineMs), isExtension ? 0 : RETRY_MILLIS), () -> lose("its time is over"));
        String frame = "{\"type\":\"" + type + "\",\"sub\":" + quote(ref.sub) + ",\"id\":" + quote(ref.id)
                + ",\"attempt\":" + ref.attempt + (started || isExtension ? "}" : ",\"started\":false}");
        socket.request(frame.getBytes(UTF_8)).whenComplete((ok, failure) -> {
            if (released || (isExtension && finishing)) {
                return;
            }
            if (failure == null) {
                worker.onServed();
                onOk.accept(ok);
            } else if (failure instanceof Refusal why && mayPass(why) && !isLost()) {
                runIn(Math.min(RETRY_MILLIS, clock.millisUntil(deadlineMs)), again);
            } else {
                lose(String.valueOf(failure.getMessage()));
            }
        });
    }

    private static boolean mayPass(Refusal why) {
        return why.isUnavailable() || why.status() == 429;
    }

    private void runIn(long millis, Runnable task) {
        cancelTimer();
        timer = callbacks.loop().schedule(task, millis, MILLISECONDS);
    }

    private void release() {
        if (!released) {
            released = true;
            cancelTimer();
            worker.onReleased(this);
        }
    }

    private void cancelTimer() {
        if (timer != null) {
            timer.cancel(false);
        }
    }
}
