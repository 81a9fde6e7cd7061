package dev.shardwire.server.web.access;

import dev.shardwire.server.web.feed.Feeds;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.oauth2.server.resource.authentication.BearerTokenAuthenticationToken;
import org.springframework.security.oauth2.server.resource.web.server.authentication.ServerBearerTokenAuthenticationConverter;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import reactor.core.publisher.Mono;

/**
 * Finds the {@link Caller} of each request. It uses the resource server's parts without Spring Security's filter chain,
 * whose sessions, CSRF tokens and request cache have no use here and cost a large share of a write.
 */
public final class TokenFilter implements WebFilter {
    /** Leaves room after {@link OriginGuard} for a filter that finds a token elsewhere. */
    public static final int ORDER = 4;

    private static final String CALLER = Caller.class.getName();
    private static final PathPattern ACTUATOR = PathPatternParser.defaultInstance.parse("/actuator/**");
    private static final List<PathPattern> OPEN = Stream.of(
                    "/actuator/health/**",
                    "/swagger-ui.html",
                    "/swagger-ui/**",
                    "/webjars/**",
                    "/v3/**",
                    "/",
                    "/index.html",
                    "/favicon.*",
                    "/console/**",
                    // Its token comes in its first packet.
                    "/mqtt")
            .map(PathPatternParser.defaultInstance::parse)
            .toList();

    private final Tokens tokens;
    private final ServerBearerTokenAuthenticationConverter fromHeader = new ServerBearerTokenAuthenticationConverter();
    private final ServerBearerTokenAuthenticationConverter fromHeaderOrQuery =
            new ServerBearerTokenAuthenticationConverter();

    public TokenFilter(Tokens tokens) {
        this.tokens = tokens;
        fromHeaderOrQuery.setAllowUriQueryParameter(true);
    }

    /** For a later filter; a handler takes a {@link Needs} parameter instead. */
    public static Caller callerOf(ServerWebExchange exchange) {
        return exchange.getRequiredAttribute(CALLER);
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        if (!tokens.areRequired()) {
            exchange.getAttributes().put(CALLER, Caller.LOCAL);
            return chain.filter(exchange);
        }
        PathContainer path = exchange.getRequest().getPath().pathWithinApplication();
        if (OPEN.stream().anyMatch(pattern -> pattern.matches(path))) {
            return chain.filter(exchange);
        }
        return bearerToken(exchange).flatMap(tokens::verify).flatMap(caller -> {
            if (ACTUATOR.matches(path)) {
                caller.require(Scopes.METRICS);
            }
            exchange.getAttributes().put(CALLER, caller);
            return chain.filter(exchange);
        });
    }

    private Mono<String> bearerToken(ServerWebExchange exchange) {
        ServerHttpRequest request = exchange.getRequest();
        // A browser cannot set headers on these two. Anywhere else a token in the URL is only a leak.
        boolean mayUseQuery = request.getHeaders().getUpgrade() != null || Feeds.wantsEventStream(request);
        return (mayUseQuery ? fromHeaderOrQuery : fromHeader)
                .convert(exchange)
                .map(found -> ((BearerTokenAuthenticationToken) found).getToken())
                .onErrorMap(
                        AuthenticationException.class,
                        e -> Refusal.unauthorized(
                                e.getMessage() + ". Send one token, as 'Authorization: Bearer <token>'."))
                .switchIfEmpty(
                        Mono.error(
                                () -> Refusal.unauthorized(
                                        "Send a token as 'Authorization: Bearer <token>'. Only sockets and event streams may pass it as access_token.")));
    }
}
