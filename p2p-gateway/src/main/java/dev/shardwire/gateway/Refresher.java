package dev.shardwire.gateway;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.wire.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Brings something up to date on demand: one attempt at a time, and again later until one works. On the state loop. */
public final class Refresher {
    private final Supplier<? extends CompletableFuture<?>> attempt;
    private final Consumer<Runnable> later;

    /** For those who asked during an attempt, which may have begun too early for them. */
    private @Nullable CompletableFuture<Void> next;

    private boolean isBusy;
    private boolean retryIsDue;
    private boolean isStopped;

    public Refresher(Supplier<? extends CompletableFuture<?>> attempt, Consumer<Runnable> later) {
        this.attempt = attempt;
        this.later = later;
    }

    /** It tries again each second. */
    public Refresher(Supplier<? extends CompletableFuture<?>> attempt, StateLoop loop) {
        this(attempt, retry -> loop.eventLoop().schedule(retry, 1, SECONDS));
    }

    /** Has the outcome of an attempt that begins after this call. */
    public CompletableFuture<Void> refresh() {
        CompletableFuture<Void> outcome = next != null ? next : new CompletableFuture<>();
        next = outcome;
        if (!isBusy) {
            begin(outcome);
        }
        return outcome.copy();
    }

    public void stop() {
        isStopped = true;
    }

    private void begin(CompletableFuture<Void> outcome) {
        next = null;
        if (isStopped) {
            outcome.complete(null);
            return;
        }
        isBusy = true;
        CompletableFuture<Void> attempted =
                completedFuture(null).thenCompose(now -> attempt.get().thenRun(() -> {}));
        attempted.whenComplete((done, failure) -> {
            isBusy = false;
            if (next != null) {
                begin(next);
            } else if (failure != null) {
                retryLater();
            }
            Futures.relay(attempted, outcome);
        });
    }

    private void retryLater() {
        if (!retryIsDue) {
            retryIsDue = true;
            later.accept(() -> {
                retryIsDue = false;
                refresh();
            });
        }
    }
}
