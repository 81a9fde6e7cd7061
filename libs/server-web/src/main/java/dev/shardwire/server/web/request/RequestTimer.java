package dev.shardwire.server.web.request;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.http.Outcome;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.util.pattern.PathPattern;
import reactor.core.publisher.Mono;
import reactor.core.publisher.SignalType;

/**
 * Records {@code http.server.requests} with the tags that Spring gives it. Spring's own observation builds those tags
 * anew for each request, and would count the whole life of a socket or an event stream as latency.
 */
public final class RequestTimer implements WebFilter {
    private static final String STOPPED_AT_NANOS = RequestTimer.class.getName();
    private static final String UPGRADED = STOPPED_AT_NANOS + ".upgraded";
    private static final String UNKNOWN = "UNKNOWN";
    private static final Set<HttpMethod> METHODS = Set.of(HttpMethod.values());
    private static final int NO_STATUS = 0;

    private final MeterRegistry meters;
    private final Map<Series, Timer> timers = new ConcurrentHashMap<>();

    /** None of it is a caller's own text, so the number of series has a bound. */
    private record Series(String method, String uri, int status) {}

    public RequestTimer(MeterRegistry meters) {
        this.meters = meters;
    }

    /** From now on the request stays open because its caller wants that. It is recorded at its end, as lasting until now. */
    public static void stopClock(ServerWebExchange exchange) {
        exchange.getAttributes().putIfAbsent(STOPPED_AT_NANOS, System.nanoTime());
    }

    /** The handshake's 101 goes out past Spring, whose response would still say 200. */
    public static void onUpgrade(ServerWebExchange exchange) {
        stopClock(exchange);
        exchange.getAttributes().put(UPGRADED, true);
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        long startNanos = System.nanoTime();
        return chain.filter(exchange).doFinally(signal -> {
            Long stoppedAtNanos = exchange.getAttribute(STOPPED_AT_NANOS);
            long endNanos = stoppedAtNanos == null ? System.nanoTime() : stoppedAtNanos;
            timers.computeIfAbsent(seriesOf(exchange, signal), this::register)
                    .record(endNanos - startNanos, NANOSECONDS);
        });
    }

    private static Series seriesOf(ServerWebExchange exchange, SignalType signal) {
        HttpMethod method = exchange.getRequest().getMethod();
        PathPattern route = exchange.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE);
        return new Series(
                METHODS.contains(method) ? method.name() : UNKNOWN,
                route == null ? UNKNOWN : route.getPatternString(),
                statusOf(exchange, signal));
    }

    private static int statusOf(ServerWebExchange exchange, SignalType signal) {
        if (exchange.getAttribute(UPGRADED) != null) {
            return HttpStatus.SWITCHING_PROTOCOLS.value();
        }
        ServerHttpResponse response = exchange.getResponse();
        boolean leftUnanswered = signal != SignalType.ON_COMPLETE && !response.isCommitted();
        return leftUnanswered
                ? NO_STATUS
                : requireNonNullElse(response.getStatusCode(), HttpStatus.OK).value();
    }

    private Timer register(Series series) {
        return Timer.builder("http.server.requests")
                .description("Requests, without the time that sockets and feeds stay open")
                .tag("method", series.method)
                .tag("uri", series.uri)
                .tag("status", series.status == NO_STATUS ? UNKNOWN : String.valueOf(series.status))
                .tag("outcome", Outcome.forStatus(series.status).name())
                // Every failure has become a problem with a status by now, but standard dashboards select on these.
                .tags("error", "none", "exception", "none")
                .register(meters);
    }
}
