package dev.shardwire.wire;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A chained future wraps its failure, which would hide a {@link Refusal}. */
public final class Futures {
    private Futures() {}

    public static Throwable causeOf(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    /** Their values, in order, once all have completed. */
    public static <T> CompletableFuture<List<T>> all(Stream<? extends CompletableFuture<? extends T>> futures) {
        List<? extends CompletableFuture<? extends T>> started = futures.toList();
        return CompletableFuture.allOf(started.toArray(CompletableFuture<?>[]::new))
                .thenApply(
                        done -> started.stream().<T>map(CompletableFuture::join).toList());
    }

    /** Whether it is a refusal with this code. */
    public static boolean hasCode(Throwable failure, String code) {
        return causeOf(failure) instanceof Refusal refusal && refusal.code().equals(code);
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
