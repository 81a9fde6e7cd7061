package dev.shardwire.server.web.feed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.server.web.problem.Problem;
import dev.shardwire.server.web.problem.Refusals;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import reactor.core.publisher.Mono;

/**
 * One reader's stream of pages. A page is read only when the one before it has left, and none outlives its write, since
 * one may be a whole snapshot.
 */
final class EventStream {
    /** Short enough to keep a proxy from closing a quiet stream. */
    private static final Duration WAIT = Duration.ofSeconds(15);

    private static final Duration RETRY = Duration.ofSeconds(1);
    private static final String RETRY_FIELD = "retry: " + RETRY.toMillis() + "\n";
    private static final Pattern LINE_BREAKS = Pattern.compile("[\\r\\n]+");

    private final ServerHttpResponse response;
    private final LongPoll poll;
    private final Refusals refusals;
    private volatile @Nullable String cursor;
    private volatile boolean ended;

    EventStream(ServerHttpResponse response, LongPoll poll, Refusals refusals, @Nullable String cursor) {
        this.response = response;
        this.poll = poll;
        this.refusals = refusals;
        this.cursor = cursor;
    }

    /**
     * The first page is read before any header leaves, so that a bad cursor is an ordinary problem.
     *
     * @param resuming whether a browser may be reconnecting, which any status but 200 would end for good
     */
    Mono<Void> begin(boolean resuming) {
        return poll.next(cursor, Duration.ZERO)
                .map(first -> {
                    cursor = first.cursor();
                    return sendHeaders().then(writeEvent(RETRY_FIELD + "id: " + cursor, first.json()));
                })
                .onErrorResume(failure -> {
                    Refusal refusal = refusals.of(failure);
                    return resuming && (refusal.isUnavailable() || refusal.status() == 429)
                            ? Mono.just(putOff(refusal).then(Mono.delay(RETRY)).then())
                            : Mono.error(refusal);
                })
                .flatMap(write -> write);
    }

    /** Opens the stream with a problem that will pass. */
    Mono<Void> putOff(Refusal refusal) {
        return sendHeaders().then(writeEvent(RETRY_FIELD + "event: problem", List.of(Json.bytes(Problem.of(refusal)))));
    }

    Mono<Void> follow() {
        return Mono.defer(() -> poll.next(cursor, WAIT))
                .map(this::writePage)
                .onErrorResume(failure -> Mono.just(writeProblem(refusals.of(failure))))
                .flatMap(write -> write)
                .repeat(() -> !ended)
                .then();
    }

    private Mono<Void> sendHeaders() {

        response.getHeaders().setContentType(new MediaType(MediaType.TEXT_EVENT_STREAM, UTF_8));
        response.getHeaders().setCacheControl("no-store");
        // Without this, nginx keeps events back until its buffer is full.
        response.getHeaders().set("X-Accel-Buffering", "no");
        return Responses.sendHeaders(response);
    }

    /** An id with no data moves a browser's cursor and fires no event. */
    private Mono<Void> writePage(Feed.Page page) {
        cursor = page.cursor();
        return page.isEmpty()
                ? Responses.write(
                        response,
                        () -> Unpooled.wrappedBuffer(("id: " + page.cursor() + "\n\n").getBytes(UTF_8)),
                        () -> false)
                : writeEvent("id: " + cursor, page.json());
    }

    /** A browser that reconnects into a 503 gives up for good, so the stream stays open through an outage. */
    private Mono<Void> writeProblem(Refusal refusal) {
        ended = !refusal.isUnavailable();
        Mono<Void> written = writeEvent("event: problem", List.of(Json.bytes(Problem.of(refusal))));
        return ended ? written : written.then(Mono.delay(RETRY)).then();
    }

    private Mono<Void> writeEvent(String fields, List<byte[]> parts) {
        Pieces json = new Pieces(parts);
        return Responses.write(response, () -> nextOfEvent(fields, json), json::hasNext);
    }

    private static ByteBuf nextOfEvent(String fields, Pieces json) {
        String start = json.isAtStart() ? fields + "\ndata: " : "";
        String end = json.isNextTheLast() ? "\n\n" : "";
        // A payload keeps the line breaks it was sent with, and each line needs its own field name. Read as Latin-1,
        // the other bytes stay as they are, also where a piece ends inside a character.
        String lines = LINE_BREAKS.matcher(new String(json.next(), ISO_8859_1)).replaceAll("\ndata: ");
        return Unpooled.wrappedBuffer(start.getBytes(UTF_8), lines.getBytes(ISO_8859_1), end.getBytes(UTF_8));
    }
}
