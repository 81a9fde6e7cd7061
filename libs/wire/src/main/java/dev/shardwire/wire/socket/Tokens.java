package dev.shardwire.wire.socket;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.wire.Refusal;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.ScheduledFuture;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks for the token with a deadline, so that a supplier that hangs costs one attempt. An answer that comes late serves
 * the next attempt, so a supplier that is always slow works too. On one event loop.
 */
final class Tokens {
    /** Each holds a thread. With this many, an attempt only waits for one of them. */
    static final int MAX_UNRETURNED = 16;

    private static final long PATIENCE_MILLIS = 3_000;
    private static final long WATCH_EVERY_MILLIS = 1_000;

    private final EventLoop loop;
    private final Supplier<CompletableFuture<@Nullable String>> ask;

    /** Gets the next answer, and is replaced once an attempt has had that. */
    private CompletableFuture<@Nullable String> next = new CompletableFuture<>();

    private boolean awaited;
    private int unreturned;
    private long lastAsked;
    private long lastReturned;

    Tokens(EventLoop loop, Supplier<CompletableFuture<@Nullable String>> ask) {
        this.loop = loop;
        this.ask = ask;
    }

    CompletableFuture<@Nullable String> get() {
        if (!next.isDone() && unreturned < MAX_UNRETURNED) {
            long number = ++lastAsked;
            unreturned++;
            ask.get().whenComplete((token, failure) -> onReturned(number, token, failure));
        }
        CompletableFuture<@Nullable String> answer = next;
        if (answer.isDone()) {
            next = new CompletableFuture<>();
        } else {
            awaited = true;
            ScheduledFuture<?> deadline = loop.schedule(this::giveUp, PATIENCE_MILLIS, MILLISECONDS);
            answer.whenComplete((token, failure) -> deadline.cancel(false));
        }
        return answer;
    }

    /** Tells of each new token while a socket is open. If the supplier goes on failing, the next dial reports that. */
    void watch(String known, BooleanSupplier isOpen, Consumer<String> onNew) {
        Runnable check = () -> {
            if (isOpen.getAsBoolean()) {
                get().whenComplete((latest, failure) -> {
                    watch(latest == null ? known : latest, isOpen, onNew);
                    if (latest != null && !latest.equals(known) && isOpen.getAsBoolean()) {
                        onNew.accept(latest);
                    }
                });
            }
        };
        loop.schedule(check, WATCH_EVERY_MILLIS, MILLISECONDS);
    }

    private void onReturned(long number, @Nullable String token, @Nullable Throwable failure) {
        unreturned--;
        // A call that a later one has passed may bring an older token.
        if (number > lastReturned) {
            lastReturned = number;
            settle(token, failure);
        }
    }

    private void giveUp() {
        settle(null, Refusal.unavailable("The token supplier has not returned."));
    }

    private void settle(@Nullable String token, @Nullable Throwable failure) {
        CompletableFuture<@Nullable String> answer = next;
        if (awaited) {
            awaited = false;
            next = new CompletableFuture<>();
        }
        if (failure == null) {
            answer.complete(token);
        } else {
            answer.completeExceptionally(failure);
        }
    }
}
