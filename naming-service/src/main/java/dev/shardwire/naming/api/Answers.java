package dev.shardwire.naming.api;

import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.wire.Refusal;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** Asks the replica on its own thread, and writes the JSON that it answers with. */
@Component
final class Answers {
    /** A listing can be tens of megabytes, and stays in memory until its reader has taken it. */
    private static final long MAX_UNREAD_BYTES = Runtime.getRuntime().maxMemory() / 5;

    private static final int SMALL_BYTES = 64 << 10;

    private final StateLoop loop;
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

    /** Answers with a listing, which first declares its size to the allowance. */
    Mono<Void> listing(ServerWebExchange exchange, Function<Allowance, byte[]> json) {
        Allowance allowance = allowance();
        return read(() -> json.apply(allowance))
                .flatMap(body -> write(exchange, HttpStatus.OK, body))
                .doFinally(signal -> allowance.close());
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

    /** One request's share of the memory for unread listings. It is used on the state loop. */
    final class Allowance {
        private long heldBytes;
        private boolean closed;

        /** Replaces what was held before. A listing that is alone is never refused. */
        void take(long bytes) {
            release();
            if (bytes > SMALL_BYTES && !closed) {
                if (unreadBytes.get() > 0 && unreadBytes.get() + bytes > MAX_UNREAD_BYTES) {
                    throw Refusal.unavailable("Too many large listings are being read. Try again, or use the socket.");
                }
                heldBytes = bytes;
                unreadBytes.addAndGet(bytes);
            }
        }

        /** Any thread may call this. */
        void close() {
            loop.execute(() -> {
                closed = true;
                release();
            });
        }

        private void release() {
            unreadBytes.addAndGet(-heldBytes);
            heldBytes = 0;
        }
    }
}
