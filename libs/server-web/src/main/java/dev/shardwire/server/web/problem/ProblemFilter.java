package dev.shardwire.server.web.problem;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.MethodNotAllowedException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.util.DisconnectedClientHelper;
import reactor.core.publisher.Mono;

/**
 * Answers every failure with a problem. It is a filter because failures that reach Spring's exception handlers are
 * logged with their URL, which may hold a token.
 */
public final class ProblemFilter implements WebFilter {
    private final Refusals refusals;

    public ProblemFilter(Refusals refusals) {
        this.refusals = refusals;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return Mono.defer(() -> chain.filter(exchange))
                .onErrorResume(failure -> answer(exchange.getResponse(), failure));
    }

    private Mono<Void> answer(ServerHttpResponse response, Throwable failure) {
        if (!(failure instanceof Refusal) && DisconnectedClientHelper.isClientDisconnectedException(failure)) {
            // Should the caller be there after all, it must not see a 200.
            response.setRawStatusCode(503);
            return Mono.empty();
        }
        Refusal refusal = refusals.of(failure);
        if (response.isCommitted()) {
            return Mono.empty();
        }
        response.setRawStatusCode(refusal.status());
        HttpHeaders headers = response.getHeaders();
        headers.setContentType(MediaType.APPLICATION_PROBLEM_JSON);
        if (refusal.isUnavailable() || refusal.status() == 429) {
            headers.set(HttpHeaders.RETRY_AFTER, "1");
        } else if (refusal.status() == 401) {
            headers.set(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
        } else if (failure instanceof MethodNotAllowedException wrong) {
            headers.setAllow(wrong.getSupportedMethods());
        }
        byte[] problem = Json.merge(Json.bytes(Problem.of(refusal)), Json.bytes(refusal.fields()));
        headers.setContentLength(problem.length);
        return response.writeWith(Mono.just(response.bufferFactory().wrap(problem)));
    }
}
