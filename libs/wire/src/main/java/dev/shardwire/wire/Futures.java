package dev.shardwire.wire;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** A chained future wraps its failure, which would hide a {@link Refusal}. */
public final class Futures {
    private Futures() {}

    public static Throwable causeOf(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    /** Passes an outcome on without that wrapper, and returns {@code from}. */
    public static <T extends @Nullable Object> CompletableFuture<T> relay(
            CompletableFuture<T> from, CompletableFuture<T> to) {
        from.whenComplete((value, failure) -> {
            if (failure == null) {
                to.complete(value);
            } else {
                to.completeExceptionally(causeOf(failure));
            }
        });
        return from;
    }
}
