package dev.shardwire.naming.eureka;

import static java.util.Objects.requireNonNull;

import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Needs;
import dev.shardwire.server.web.access.Scopes;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.swagger.v3.oas.annotations.Hidden;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import org.springframework.http.HttpStatus;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Taking the query as a map lifts our rule against unknown parameters. */
@Hidden
@RestController
final class EurekaController {
    static final String PATH = "/eureka/**";

    private final Reads reads;
    private final Writes writes;
    private final Map<Call, Counter> requests = new EnumMap<>(Call.class);

    EurekaController(Reads reads, Writes writes, MeterRegistry meters) {
        this.reads = reads;
        this.writes = writes;
        for (Call call : Call.values()) {
            String label = call.name().toLowerCase(Locale.ROOT).replace('_', '-');
            requests.put(call, meters.counter("shardwire.naming.eureka.requests", "call", label));
        }
    }

    @GetMapping(PATH)
    Mono<Void> read(
            @Needs({Scopes.NAMING_READ, Scopes.SERVICE}) Caller caller,
            @RequestParam Map<String, String> ignored,
            ServerWebExchange exchange) {
        return reads.serve(match(exchange.getRequest()), caller, exchange);
    }

    @RequestMapping(
            path = PATH,
            method = {RequestMethod.POST, RequestMethod.PUT, RequestMethod.DELETE})
    Mono<Void> write(
            @Needs({Scopes.NAMING_WRITE, Scopes.SERVICE}) Caller caller,
            @RequestParam Map<String, String> query,
            ServerWebExchange exchange) {
        Call.Match match = match(exchange.getRequest());
        // Clients take no other status for a registration.
        exchange.getResponse().setStatusCode(match.call() == Call.REGISTER ? HttpStatus.NO_CONTENT : HttpStatus.OK);
        return writes.carryOut(match, caller, query, exchange).then(Mono.defer(exchange.getResponse()::setComplete));
    }

    private Call.Match match(ServerHttpRequest request) {
        Call.Match match = Call.of(request.getMethod().name(), request.getPath().pathWithinApplication());
        requireNonNull(requests.get(match.call())).increment();
        return match;
    }
}
