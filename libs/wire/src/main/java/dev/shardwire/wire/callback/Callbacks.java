package dev.shardwire.wire.callback;

import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The border between a client, which lives on one event loop, and its user. Listeners have one queue and futures
 * another, so a listener can wait for an answer.
 */
public final class Callbacks {
    /** Past this many answers that wait for slow callbacks, new calls are refused. */
    static final int MAX_BACKLOG = 200_000;

    private final EventLoop loop;
    private final ListenerQueue listeners;
    private final @Nullable Completions completions;

    /** @param onLoop whether the user's code runs directly on the loop, and so must never block */
    public Callbacks(EventLoop loop, boolean onLoop) {
        this.loop = loop;
        listeners = new ListenerQueue(loop, onLoop);
        completions = onLoop ? null : new Completions(loop);
    }

    public EventLoop loop() {
        return loop;
    }

    public ListenerQueue listeners() {
        return listeners;
    }

    /** At once on the loop itself, so that a call made there takes effect before the next frame is read. */
    public void onLoop(Runnable task) {
        if (loop.inEventLoop()) {
            task.run();
        } else {
            loop.execute(task);
        }
    }

    /** The refusal of a new call, if the user's callbacks are too far behind to take its answer. */
    public @Nullable Refusal overflow() {
        return completions != null && completions.hasBacklogOver(MAX_BACKLOG)
                ? new Refusal(429, "queue-full", MAX_BACKLOG + " answers are waiting for earlier callbacks to return.")
                : null;
    }

    /** Starts a call on the loop, and returns the user's future. What {@code start} throws fails that call alone. */
    public <T> CompletableFuture<T> call(Consumer<CompletableFuture<T>> start) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        CompletableFuture<T> usersOwn = completions == null ? answer : completions.follow(answer);
        onLoop(() -> {
            try {
                start.accept(answer);
            } catch (RuntimeException e) {
                answer.completeExceptionally(e);
            }
        });
        return usersOwn;
    }

    /** A future of the user's own, for one that the client completes on the loop. */
    public <T> CompletableFuture<T> copy(CompletableFuture<T> source) {
        if (completions != null && !source.isDone()) {
            return completions.follow(source);
        }
        CompletableFuture<T> copy = new CompletableFuture<>();
        Futures.relay(source, copy);
        return copy;
    }

    /** Asks a supplier of the user's. Call it on the loop, where the future completes too. */
    public <T extends @Nullable Object> CompletableFuture<T> ask(Supplier<T> supplier) {
        if (completions == null) {
            return CompletableFuture.supplyAsync(supplier, Runnable::run);
        }
        CompletableFuture<T> answer = new CompletableFuture<>();
        CompletableFuture<T> asked = CompletableFuture.supplyAsync(supplier, SerialQueue.THREADS);
        asked.whenComplete((value, failure) -> loop.execute(() -> Futures.relay(asked, answer)));
        return answer;
    }
}
