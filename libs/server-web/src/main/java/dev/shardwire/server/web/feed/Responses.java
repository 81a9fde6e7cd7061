package dev.shardwire.server.web.feed;

import java.time.Duration;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerResponse;

/** Writes answers that may be large, and cuts off a reader that stalls, so that it cannot keep them in memory. */
public final class Responses {
    private static final Duration WRITE_DEADLINE = Duration.ofSeconds(30);

    private Responses() {}

    public static Mono<Void> writeJson(ServerHttpResponse response, byte[] json) {
        response.getHeaders().setContentType(MediaType.APPLICATION_JSON);
        response.getHeaders().setContentLength(json.length);
        return withDeadline(
                response, response.writeWith(Mono.just(response.bufferFactory().wrap(json))));
    }

    static Mono<Void> withDeadline(ServerHttpResponse response, Mono<Void> write) {
        HttpServerResponse out = ServerHttpResponseDecorator.getNativeResponse(response);
        // Closing the connection cancels the whole exchange.
        return write.timeout(
                WRITE_DEADLINE,
                Mono.create(never ->
                        out.withConnection(connection -> connection.channel().close())));
    }
}
