package dev.shardwire.server.redis;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

final class Futures {
    private Futures() {}

    /** Passes an outcome on, without the wrapper that a chained future puts around a failure. */
    static <T> CompletableFuture<T> relay(CompletableFuture<T> from, CompletableFuture<T> to) {
        from.whenComplete((value, failure) -> {
            if (failure == null) {
                to.complete(value);
            } else {
                Throwable wrapped = failure instanceof CompletionException ? failure.getCause() : null;
                to.completeExceptionally(wrapped == null ? failure : wrapped);
            }
        });
        return from;
    }
}
