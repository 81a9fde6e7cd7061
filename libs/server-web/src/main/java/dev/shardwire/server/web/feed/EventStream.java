package dev.shardwire.server.web.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.server.web.problem.Problem;
import dev.shardwire.server.web.problem.Refusals;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import java.time.Duration;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerResponse;

/**
 * One reader's stream of pages. It writes to Reactor Netty directly, so that a page is read only when the one before it
 * has left; Spring's writer would fetch 32 ahead.
 */
final class EventStream {
    /** Short enough to keep a proxy from closing a quiet stream. */
    private static final Duration WAIT = Duration.ofSeconds(15);

    private static final Duration RETRY = Duration.ofSeconds(1);
    private static final Duration WRITE_DEADLINE = Duration.ofSeconds(30);

    private final ServerHttpResponse response;
    private final HttpServerResponse out;
    private final Feed feed;
    private final Refusals refusals;
    private final String firstEvent;
    private volatile String cursor;
    private volatile boolean ended;

    EventStream(ServerHttpResponse response, Feed feed, Refusals refusals, Feed.Page first) {
        this.response = response;
        this.out = ServerHttpResponseDecorator.getNativeResponse(response);
        this.feed = feed;
        this.refusals = refusals;
        this.cursor = first.cursor();
        this.firstEvent = event("id: " + cursor, first.json());
    }

    Mono<Void> run() {
        response.getHeaders().setContentType(new MediaType(MediaType.TEXT_EVENT_STREAM, UTF_8));
        response.getHeaders().setCacheControl("no-store");
        return response.setComplete()
                .then(Mono.defer(() -> out.sendHeaders().then()))
                .then(write("retry: " + RETRY.toMillis() + "\n" + firstEvent))
                .thenMany(Mono.defer(this::next).repeat(() -> !ended))
                .then();
    }

    private Mono<Void> next() {
        return Mono.defer(() -> feed.read(cursor, WAIT))
                .map(this::writePage)
                .onErrorResume(failure -> Mono.just(writeProblem(refusals.of(failure))))
                .flatMap(write -> write);
    }

    /** An id with no data moves a browser's cursor and fires no event. */
    private Mono<Void> writePage(Feed.Page page) {
        cursor = page.cursor();
        return write(page.isEmpty() ? "id: " + cursor + "\n\n" : event("id: " + cursor, page.json()));
    }

    /** A browser that reconnects into a 503 gives up for good, so the stream stays open through an outage. */
    private Mono<Void> writeProblem(Refusal refusal) {
        ended = !refusal.isUnavailable();
        Mono<Void> written = write(event("event: problem", Json.bytes(Problem.of(refusal))));
        return ended ? written : written.then(Mono.delay(RETRY)).then();
    }

    private Mono<Void> write(String text) {
        // Unhidden, Reactor Netty takes a single value for the whole body, and drops it as the headers have left.
        return Mono.defer(
                        () -> out.sendByteArray(Flux.just(text.getBytes(UTF_8)).hide())
                                .then())
                .timeout(WRITE_DEADLINE, Mono.fromRunnable(() -> {
                    ended = true;
                    out.withConnection(connection -> connection.channel().close());
                }));
    }

    /** A payload keeps the line breaks it was sent with, and each line needs its own field name. */
    private static String event(String firstLine, byte[] json) {
        return firstLine + "\ndata: "
                + String.join("\ndata: ", new String(json, UTF_8).lines().toList()) + "\n\n";
    }
}
