package dev.shardwire.naming.api;

import static java.util.Objects.requireNonNull;

import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.access.TokenFilter;
import dev.shardwire.server.web.problem.Refusals;
import dev.shardwire.server.web.request.BodyDecoder;
import dev.shardwire.wire.Limits;
import java.util.Map;
import org.springframework.core.ResolvableType;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import reactor.core.publisher.Mono;

/**
 * Hands a plain PUT straight to {@link InstanceController#register}: every lease holder repeats that call, and Spring's
 * search for the handler and its arguments costs more than the write. Having no order, it comes after every filter that
 * guards.
 */
@Component
final class RegisterShortcut implements WebFilter {
    private static final PathPattern PATH = PathPatternParser.defaultInstance.parse(InstanceController.PATH);
    private static final ResolvableType BODY = ResolvableType.forClass(InstanceBody.class);

    private final InstanceController controller;
    private final BodyDecoder decoder;

    RegisterShortcut(InstanceController controller, Limits limits) {
        this.controller = controller;
        this.decoder = new BodyDecoder(limits);
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        ServerHttpRequest request = exchange.getRequest();
        boolean isPlainPut =
                request.getMethod().equals(HttpMethod.PUT) && request.getURI().getRawQuery() == null;
        PathPattern.PathMatchInfo match =
                isPlainPut ? PATH.matchAndExtract(request.getPath().pathWithinApplication()) : null;
        if (match == null) {
            return chain.filter(exchange);
        }
        ServerRequestObservationContext.findCurrent(exchange.getAttributes())
                .ifPresent(timed -> timed.setPathPattern(InstanceController.PATH));
        Caller caller = TokenFilter.callerOf(exchange);
        caller.require(Scopes.NAMING_WRITE, Scopes.SERVICE);
        Map<String, String> path = match.getUriVariables();
        return decoder.decodeToMono(request.getBody(), BODY, null, null)
                .switchIfEmpty(Mono.error(Refusals::noBody))
                .flatMap(body -> controller.register(
                        caller,
                        requireNonNull(path.get("service")),
                        requireNonNull(path.get("id")),
                        (InstanceBody) body,
                        exchange));
    }
}
