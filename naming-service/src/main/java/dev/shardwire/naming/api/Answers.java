package dev.shardwire.naming.api;

import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.feed.Responses;
import dev.shardwire.wire.Refusal;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** Asks the replica on its own thread, and writes the JSON that it answers with. */
@Component
final class Answers implements AutoCloseable {
    /** A listing can be tens of megabytes, and stays in memory until its reader has taken it. */
    private static final long MAX_UNREAD_BYTES = Runtime.getRuntime().maxMemory() / 5;

    private static final int SMALL_BYTES = 64 << 10;

    private static final int LISTERS = 2;
    private static final int MAX_WAITING_LISTINGS = 10_000;

    private final StateLoop loop;
    private final ExecutorService listers = new ThreadPoolExecutor(
            LISTERS,
            LISTERS,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(MAX_WAITING_LISTINGS),
            new DefaultThreadFactory("lister", true),
            (listing, pool) -> {
                throw Refusal.unavailable("This replica takes no more listings for now. Try again, or use the socket.");
            });
    private final AtomicLong unreadBytes = new AtomicLong();

    Answers(StateLoop loop) {
        this.loop = loop;
    }

    /** The question may throw a {@link Refusal}. */
    <T> Mono<T> ask(Consumer<MonoSink<T>> question) {
        return Mono.create(sink -> loop.execute(() -> guarded(sink, () -> question.accept(sink))));
    }

    <T> Mono<T> read(Supplier<T> answer) {
        return ask(sink -> sink.success(answer.get()));
    }

    /**
     * Answers with a listing. Filtering, sorting and encoding a large one takes far too long for the thread that beats and
     * commits, so that thread only copies references, and only when a lister is free to use them.
     *
     * @param copy runs on the state loop
     * @param json runs on a lister, and first declares its size to the allowance
     */
    <T> Mono<Void> listing(ServerWebExchange exchange, Supplier<T> copy, BiFunction<T, Allowance, byte[]> json) {
        Allowance allowance = allowance();
        return Mono.<byte[]>create(sink -> listers.execute(() -> guarded(sink, () -> {
                    T copied = CompletableFuture.supplyAsync(copy, loop).join();
                    sink.success(json.apply(copied, allowance));
                })))
                .flatMap(body -> Responses.writeJson(exchange.getResponse(), body))
                .doFinally(signal -> allowance.close());
    }

    @Override
    public void close() {
        listers.shutdownNow();
    }

    Allowance allowance() {
        return new Allowance();
    }

    static void guarded(MonoSink<?> sink, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            sink.error(e);
        }
    }

    /** Straight to the response: content negotiation would cost a renewal more than Redis does. */
    static Mono<Void> write(ServerWebExchange exchange, HttpStatus status, byte[] json) {
        var response = exchange.getResponse();
        response.setStatusCode(status);
        response.getHeaders().setContentType(MediaType.APPLICATION_JSON);
        response.getHeaders().setContentLength(json.length);
        return response.writeWith(Mono.just(response.bufferFactory().wrap(json)));
    }

    /** One request's share of the memory for unread listings.  */
    final class Allowance {
        private long heldBytes;
        private boolean closed;

        /** Replaces what was held before. A listing that is alone is never refused. */
        synchronized void take(long bytes) {
            release();
            if (bytes > SMALL_BYTES && !closed) {
                if (unreadBytes.get() > 0 && unreadBytes.get() + bytes > MAX_UNREAD_BYTES) {
                    throw Refusal.unavailable("Too many large listings are being read. Try again, or use the socket.");
                }
                heldBytes = bytes;
                unreadBytes.addAndGet(bytes);
            }
        }

        synchronized void close() {
            closed = true;
            release();
        }

        private void release() {
            unreadBytes.addAndGet(-heldBytes);
            heldBytes = 0;
        }
    }
}
