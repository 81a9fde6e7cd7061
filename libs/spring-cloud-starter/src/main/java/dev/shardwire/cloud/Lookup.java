package dev.shardwire.cloud;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** One question to the view, answered at once unless the answer is empty and has to be confirmed. */
record Lookup<T>(NamingClient naming, Duration timeout, Supplier<List<T>> read, Supplier<Mono<?>> confirmation) {
    Mono<List<T>> mono() {
        return Mono.defer(() -> {
            List<T> known = read.get();
            if (!known.isEmpty()) {
                return Mono.just(known);
            }
            return confirmation
                    .get()
                    .timeout(timeout, Mono.error(this::unanswered))
                    // A subscriber's work must not hold up the naming client's only thread.
                    .publishOn(Schedulers.parallel())
                    .then(Mono.fromSupplier(read));
        });
    }

    /** Uses no scheduler, whose worker might be the very thread that waits. */
    List<T> await() {
        List<T> known = read.get();
        if (!known.isEmpty()) {
            return known;
        }
        CompletableFuture<?> confirmed = confirmation.get().toFuture();
        try {
            if (confirmed.isDone() || mayBlock()) {
                confirmed.get(timeout.toNanos(), NANOSECONDS);
            } else if (!naming.view().isCurrent()) {
                throw unavailable("is out of reach, and this thread must not wait for it");
            }
            return read.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } catch (TimeoutException e) {
            throw unanswered();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Refusal.unavailable("The wait for the naming service was interrupted.");
        } finally {
            confirmed.cancel(false);
        }
    }

    private boolean mayBlock() {
        return !Schedulers.isInNonBlockingThread() && !naming.loop().inEventLoop();
    }

    private Refusal unanswered() {
        return unavailable("has not answered within " + timeout.toMillis() + " ms");
    }

    private static Refusal unavailable(String why) {
        return Refusal.unavailable("The naming service " + why + ". Check shardwire.naming.urls and the token.");
    }
}
