package dev.shardwire.server.web.request;

import dev.shardwire.wire.Limits;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Refuses a body that says it is too large before reading it, and takes every body as JSON, whatever its label. */
public final class BodyFilter implements WebFilter {
    private final Limits limits;

    public BodyFilter(Limits limits) {
        this.limits = limits;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        HttpHeaders headers = exchange.getRequest().getHeaders();
        if (headers.getContentLength() > limits.maxMessageBytes()) {
            return Mono.error(limits.tooLarge("The body"));
        }
        String label = headers.getFirst(HttpHeaders.CONTENT_TYPE);
        if (label == null || label.equals(MediaType.APPLICATION_JSON_VALUE)) {
            return chain.filter(exchange);
        }
        // Plain 'curl -d' calls its JSON a form. A page's real form never gets here: its Origin is refused.
        return chain.filter(exchange.mutate()
                .request(request -> request.headers(changed -> changed.setContentType(MediaType.APPLICATION_JSON)))
                .build());
    }
}
