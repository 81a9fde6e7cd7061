package dev.shardwire.naming.api;

import static java.util.Objects.requireNonNull;

import dev.shardwire.naming.service.RegistryService;
import dev.shardwire.naming.sync.Reservation;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.feed.Responses;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** The answers that grow with the registry. One can be tens of megabytes, and is held until its reader has taken it. */
@Component
public final class Listings implements AutoCloseable {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(2);

    private final Executor loop;
    private final Pool unread;
    private final ListingThreads threads;

    /** An answer that is not made until there is room for about this many bytes. */
    public record Sized<T>(long bytes, Supplier<T> answer) {
        /** Null if there is no room. A small one needs none, as the connection takes it at once. */
        @Nullable
        T makeIn(Reservation reservation) {
            return bytes <= Pool.SMALL_BYTES || reservation.tryTake(bytes) ? answer.get() : null;
        }
    }

    Listings(RegistryService registry, MemoryBudget budget) {
        this.loop = registry.loop();
        this.unread = budget.pool("listings", budget.heapBytes() / 6);
        this.threads = new ListingThreads(budget.pool("listing-requests", budget.heapBytes() / 16));
    }

    /**
     * @param copy is asked for only when a listing thread is free to use it
     * @param json runs on that thread
     */
    <T> Mono<Void> serve(ServerWebExchange exchange, Caller caller, Mono<T> copy, Function<T, Sized<byte[]>> json) {
        return serve(exchange, caller, MediaType.APPLICATION_JSON, copy, copied -> {
            Sized<byte[]> whole = json.apply(copied);
            return new Sized<>(whole.bytes(), () -> List.of(whole.answer().get()));
        });
    }

    /** For an answer of any type, in parts. */
    public <T> Mono<Void> serve(
            ServerWebExchange exchange,
            Caller caller,
            MediaType type,
            Mono<T> copy,
            Function<T, Sized<List<byte[]>>> parts) {
        Object owner = Access.memoryOwner(caller, exchange);
        Reservation reservation = reservationOf(owner);
        Mono<List<byte[]>> attempt = Mono.fromFuture(() -> CompletableFuture.supplyAsync(
                () -> parts.apply(requireNonNull(copy.block())).makeIn(reservation),
                work -> threads.execute(owner, work)));
        return inTurn(reservation, attempt)
                .flatMap(body -> Responses.write(exchange.getResponse(), type, body))
                .doFinally(signal -> reservation.close());
    }

    /** The memory for all unread answers. */
    public long sizeBytes() {
        return unread.sizeBytes();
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
