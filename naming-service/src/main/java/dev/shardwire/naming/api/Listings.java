package dev.shardwire.naming.api;

import dev.shardwire.naming.sync.Reservation;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.feed.Responses;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** The answers that grow with the registry. One can be tens of megabytes, and is held until its reader has taken it. */
@Component
final class Listings implements AutoCloseable {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(2);

    private final StateLoop loop;
    private final Pool unread;
    private final ListingThreads threads;

    /** An answer that is not made until there is room for about this many bytes. */
    record Sized<T>(long bytes, Supplier<T> answer) {
        /** Null if there is no room. A small one needs none, as the connection takes it at once. */
        @Nullable
        T makeIn(Reservation reservation) {
            return bytes <= Pool.SMALL_BYTES || reservation.tryTake(bytes) ? answer.get() : null;
        }
    }

    Listings(StateLoop loop, MemoryBudget budget) {
        this.loop = loop;
        this.unread = budget.pool("listings", budget.heapBytes() / 6);
        this.threads = new ListingThreads(budget.pool("listing-requests", budget.heapBytes() / 16));
    }

    /**
     * @param copy runs on the state loop, only when a lister is free to use it, and should only copy references
     * @param json runs on a lister
     */
    <T> Mono<Void> serve(ServerWebExchange exchange, Caller caller, Supplier<T> copy, Function<T, Sized<byte[]>> json) {
        Object owner = Access.memoryOwner(caller, exchange);
        Reservation reservation = reservationOf(owner);
        Mono<byte[]> attempt = Mono.create(sink -> threads.execute(
                owner,
                () -> Answers.guarded(sink, () -> {
                    T copied = CompletableFuture.supplyAsync(copy, loop).join();
                    sink.success(json.apply(copied).makeIn(reservation));
                })));
        return inTurn(reservation, attempt)
                .flatMap(body -> Responses.writeJson(exchange.getResponse(), body))
                .doFinally(signal -> reservation.close());
    }

    /** Whoever asks for it closes it. */
    Reservation reservationOf(Object owner) {
        return new Reservation(unread, owner);
    }

    /** @param attempt is empty if it found no room, and is then repeated in the reader's turn */
    <T> Mono<T> inTurn(Reservation reservation, Mono<T> attempt) {
        return attempt.switchIfEmpty(Mono.defer(() -> turnOf(reservation).then(inTurn(reservation, attempt))));
    }

    @Override
    public void close() {
        threads.close();
    }

    private Mono<Void> turnOf(Reservation reservation) {
        return Mono.<Void>create(turn -> reservation.await(loop, turn::success))
                .timeout(LONGEST_WAIT, Mono.error(() -> {
                    reservation.release();
                    return Refusal.unavailable("Too many large listings are being read. Try again, or use the socket.");
                }));
    }
}
