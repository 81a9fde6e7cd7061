package dev.shardwire.naming.eureka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.server.web.access.TokenFilter;
import dev.shardwire.server.web.access.Tokens;
import dev.shardwire.wire.Refusal;
import java.util.Base64;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import reactor.core.publisher.Mono;

/** Eureka's clients can send only the credentials in their URL. This makes the password the token, before that is checked. */
@Component
@Order(TokenFilter.ORDER - 1)
final class BasicPassword implements WebFilter {
    private static final PathPattern PATH = PathPatternParser.defaultInstance.parse(EurekaController.PATH);
    private static final String BASIC = "Basic ";
    private static final String HOW =
            "Send the token as the Basic password, as in http://any:<token>@host:8081/eureka.";

    private final Tokens tokens;

    BasicPassword(Tokens tokens) {
        this.tokens = tokens;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        if (!tokens.areRequired()
                || !PATH.matches(exchange.getRequest().getPath().pathWithinApplication())) {
            return chain.filter(exchange);
        }
        ServerHttpResponse response = exchange.getResponse();
        // Some HTTP clients send their credentials only when they are asked for these.
        response.beforeCommit(() -> Mono.fromRunnable(() -> {
            if (HttpStatus.UNAUTHORIZED.equals(response.getStatusCode())) {
                response.getHeaders().set(HttpHeaders.WWW_AUTHENTICATE, "Basic realm=\"shardwire\"");
            }
        }));
        return Mono.defer(() -> chain.filter(withBearer(exchange)));
    }

    private static ServerWebExchange withBearer(ServerWebExchange exchange) {
        String given = exchange.getRequest().getHeaders().getFirst(HttpHeaders.AUTHORIZATION);
        if (given == null) {
            throw Refusal.unauthorized(HOW);
        }
        if (!given.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
            return exchange;
        }
        String token = passwordIn(given.substring(BASIC.length()).strip());
        return exchange.mutate()
                .request(request -> request.headers(headers -> headers.setBearerAuth(token)))
                .build();
    }

    private static String passwordIn(String encoded) {
        try {
            String credentials = new String(Base64.getDecoder().decode(encoded), UTF_8);
            String password =
                    credentials.substring(credentials.indexOf(':') + 1).strip();
            if (password.matches("[\\w.-]+")) {
                return password;
            }
        } catch (IllegalArgumentException e) {
            throw Refusal.unauthorized("The credentials are not Base64. " + HOW);
        }
        throw Refusal.unauthorized("The password is not a JWT. " + HOW);
    }
}
