package dev.shardwire.server.web.feed;

import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.problem.Refusals;
import dev.shardwire.server.web.replica.Draining;
import dev.shardwire.server.web.replica.LimitSettings;
import dev.shardwire.wire.Refusal;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Serves a {@link Feed} as a long poll or, for {@code Accept: text/event-stream}, as a stream of the same pages. */
public final class Feeds {
    private static final int MAX_WAIT_SECONDS = 60;

    private final int maxOpen;
    private final Draining draining;
    private final Refusals refusals;
    private final AtomicInteger open = new AtomicInteger();

    public Feeds(LimitSettings limits, Draining draining, Refusals refusals, MeterRegistry meters) {
        this.maxOpen = limits.maxSockets();
        this.draining = draining;
        this.refusals = refusals;
        meters.gauge("shardwire.feeds", open);
    }

    public static boolean wantsEventStream(ServerHttpRequest request) {
        String accept = request.getHeaders().getFirst(HttpHeaders.ACCEPT);
        return accept != null && accept.contains(MediaType.TEXT_EVENT_STREAM_VALUE);
    }

    /** Whether the request is for an event stream, or a poll that may wait. */
    public static boolean staysOpen(ServerHttpRequest request) {
        if (!request.getMethod().equals(HttpMethod.GET)) {
            return false;
        }
        String wait = request.getQueryParams().getFirst("wait");
        return wantsEventStream(request) || (wait != null && !wait.equals("0"));
    }

    /** Checks a {@code wait} parameter. */
    public static Duration waitOf(double seconds) {
        if (!(seconds >= 0 && seconds <= MAX_WAIT_SECONDS)) {
            throw Refusal.badRequest("'wait' is in seconds, from 0 to " + MAX_WAIT_SECONDS + ".");
        }
        return Duration.ofMillis(Math.round(seconds * 1000));
    }

    /**
     * @param cursor from the query; {@code Last-Event-ID} overrides it, as a browser repeats the URL when it resumes
     * @param loop the service's state loop, on which the feed is read and closed
     */
    public Mono<Void> serve(
            ServerWebExchange exchange,
            Caller caller,
            @Nullable String cursor,
            double waitSeconds,
            ScheduledExecutorService loop,
            Feed feed) {
        Duration wait = waitOf(waitSeconds);
        LongPoll poll = new LongPoll(feed, loop, draining);
        boolean isStream = wantsEventStream(exchange.getRequest());
        if (open.get() >= maxOpen) {
            Refusal full =
                    Refusal.tooMany("This replica serves " + maxOpen + " feeds, its shardwire.limits.max-sockets.");
            if (isStream && lastEventId(exchange) != null) {
                return new EventStream(exchange.getResponse(), poll, refusals, cursor).putOff(full);
            }
            throw full;
        }
        Mono<Void> answer = isStream
                ? stream(exchange, caller, cursor, poll)
                : poll.next(cursor, wait).flatMap(page -> Responses.writeJson(exchange.getResponse(), page.json()));
        return answer.doFirst(open::incrementAndGet).doFinally(signal -> {
            open.decrementAndGet();
            poll.close();
        });
    }

    private Mono<Void> stream(ServerWebExchange exchange, Caller caller, @Nullable String cursor, LongPoll poll) {
        String resumed = lastEventId(exchange);
        Mono<?> end = Mono.firstWithSignal(draining.started(), caller.expiry());
        var stream = new EventStream(exchange.getResponse(), poll, refusals, resumed == null ? cursor : resumed);
        // Deferred, so that nothing here refers to the first page once it is written.
        return Mono.defer(() -> stream.begin(resumed != null))
                .then(stream.follow().takeUntilOther(end));
    }

    private static @Nullable String lastEventId(ServerWebExchange exchange) {
        String id = exchange.getRequest().getHeaders().getFirst("Last-Event-ID");
        return id == null || id.isEmpty() ? null : id;
    }
}
