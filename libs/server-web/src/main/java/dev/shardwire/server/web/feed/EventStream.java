package dev.shardwire.server.web.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.server.web.problem.Problem;
import dev.shardwire.server.web.problem.Refusals;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerResponse;

/**
 * One reader's stream of pages. It writes to Reactor Netty directly, so that a page is read only when the one before it
 * has left; Spring's writer would fetch 32 ahead. No page outlives its write, since one may be a whole snapshot.
 */
final class EventStream {
    /** Short enough to keep a proxy from closing a quiet stream. */
    private static final Duration WAIT = Duration.ofSeconds(15);

    private static final Duration RETRY = Duration.ofSeconds(1);

    private final ServerHttpResponse response;
    private final HttpServerResponse out;
    private final Feed feed;
    private final Refusals refusals;
    private volatile @Nullable String cursor;
    private volatile boolean ended;

    EventStream(ServerHttpResponse response, Feed feed, Refusals refusals, @Nullable String cursor) {
        this.response = response;
        this.out = ServerHttpResponseDecorator.getNativeResponse(response);
        this.feed = feed;
        this.refusals = refusals;
        this.cursor = cursor;
    }

    /** The first page is read before any header leaves, so that a bad cursor is an ordinary problem. */
    Mono<Void> begin() {
        return feed.read(cursor, Duration.ZERO).flatMap(first -> {
            cursor = first.cursor();
            response.getHeaders().setContentType(new MediaType(MediaType.TEXT_EVENT_STREAM, UTF_8));
            response.getHeaders().setCacheControl("no-store");
            return response.setComplete()
                    .then(Mono.defer(() -> out.sendHeaders().then()))
                    .then(write(event("retry: " + RETRY.toMillis() + "\nid: " + cursor, first.json())));
        });
    }

    Mono<Void> follow() {
        return Mono.defer(() -> feed.read(cursor, WAIT))
                .map(this::writePage)
                .onErrorResume(failure -> Mono.just(writeProblem(refusals.of(failure))))
                .flatMap(write -> write)
                .repeat(() -> !ended)
                .then();
    }

    /** An id with no data moves a browser's cursor and fires no event. */
    private Mono<Void> writePage(Feed.Page page) {
        cursor = page.cursor();
        return write(
                page.isEmpty()
                        ? Unpooled.wrappedBuffer(("id: " + cursor + "\n\n").getBytes(UTF_8))
                        : event("id: " + cursor, page.json()));
    }

    /** A browser that reconnects into a 503 gives up for good, so the stream stays open through an outage. */
    private Mono<Void> writeProblem(Refusal refusal) {
        ended = !refusal.isUnavailable();
        Mono<Void> written = write(event("event: problem", Json.bytes(Problem.of(refusal))));
        return ended ? written : written.then(Mono.delay(RETRY)).then();
    }

    private Mono<Void> write(ByteBuf event) {
        // Unhidden, Reactor Netty takes a single value for the whole body, and drops it as the headers have left.
        return Responses.withDeadline(
                response, Mono.defer(() -> out.send(Flux.just(event).hide()).then()));
    }

    /** A payload keeps the line breaks it was sent with, and each line needs its own field name. */
    private static ByteBuf event(String fields, byte[] json) {
        ByteBuf event = Unpooled.wrappedBuffer(json);
        if (event.bytesBefore((byte) '\n') >= 0 || event.bytesBefore((byte) '\r') >= 0) {
            event = Unpooled.wrappedBuffer(String.join(
                            "\ndata: ",
                            new String(json, UTF_8)
                                    .lines()
                                    .filter(line -> !line.isBlank())
                                    .toList())
                    .getBytes(UTF_8));
        }
        return Unpooled.wrappedBuffer(
                Unpooled.wrappedBuffer((fields + "\ndata: ").getBytes(UTF_8)),
                event,
                Unpooled.wrappedBuffer("\n\n".getBytes(UTF_8)));
    }
}
