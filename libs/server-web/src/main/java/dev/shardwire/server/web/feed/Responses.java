package dev.shardwire.server.web.feed;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerResponse;

/** Writes answers that may be large, and cuts off a reader that stalls, so that it cannot keep them in memory. */
public final class Responses {
    private static final Duration WRITE_DEADLINE = Duration.ofSeconds(30);

    private Responses() {}

    public static Mono<Void> writeJson(ServerHttpResponse response, byte[] json) {
        return writeJson(response, List.of(json));
    }

    public static Mono<Void> writeJson(ServerHttpResponse response, List<byte[]> parts) {
        return write(response, MediaType.APPLICATION_JSON, parts);
    }

    public static Mono<Void> write(ServerHttpResponse response, MediaType type, List<byte[]> parts) {
        Pieces body = new Pieces(parts);
        response.getHeaders().setContentType(type);
        response.getHeaders().setContentLength(body.bytesLeft());
        if (body.isNextTheLast()) {
            return withDeadline(
                    response,
                    response.writeWith(Mono.just(response.bufferFactory().wrap(body.next()))));
        }
        return sendHeaders(response).then(write(response, () -> Unpooled.wrappedBuffer(body.next()), body::hasNext));
    }

    static Mono<Void> sendHeaders(ServerHttpResponse response) {
        HttpServerResponse out = ServerHttpResponseDecorator.getNativeResponse(response);
        return response.setComplete().then(Mono.defer(() -> out.sendHeaders().then()));
    }

    /** Writes to Reactor Netty directly, each piece once the one before has left; Spring's writer would fetch ahead. */
    static Mono<Void> write(ServerHttpResponse response, Supplier<ByteBuf> next, BooleanSupplier hasMore) {
        HttpServerResponse out = ServerHttpResponseDecorator.getNativeResponse(response);
        // Unhidden, Reactor Netty takes a single value for the whole body, and drops it as the headers have left.
        Mono<Void> piece =
                Mono.defer(() -> out.send(Flux.just(next.get()).hide()).then());
        return withDeadline(response, piece).repeat(hasMore).then();
    }

    private static Mono<Void> withDeadline(ServerHttpResponse response, Mono<Void> write) {
        HttpServerResponse out = ServerHttpResponseDecorator.getNativeResponse(response);
        // Closing the connection cancels the whole exchange.
        return write.timeout(
                WRITE_DEADLINE,
                Mono.create(never ->
                        out.withConnection(connection -> connection.channel().close())));
    }
}
