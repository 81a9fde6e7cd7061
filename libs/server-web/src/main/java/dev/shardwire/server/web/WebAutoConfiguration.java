package dev.shardwire.server.web;

import dev.shardwire.server.web.access.BindAddress;
import dev.shardwire.server.web.access.Tokens;
import dev.shardwire.server.web.feed.Feeds;
import dev.shardwire.server.web.feed.Responses;
import dev.shardwire.server.web.openapi.ApiConventions;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.server.web.problem.ProblemFilter;
import dev.shardwire.server.web.problem.Refusals;
import dev.shardwire.server.web.replica.AddressSettings;
import dev.shardwire.server.web.replica.Addresses;
import dev.shardwire.server.web.replica.ConsoleSettings;
import dev.shardwire.server.web.replica.Draining;
import dev.shardwire.server.web.replica.LimitSettings;
import dev.shardwire.server.web.socket.Sockets;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.memory.MemoryBudget;
import io.micrometer.common.KeyValues;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationPredicate;
import java.util.Map;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.webflux.autoconfigure.WebHttpHandlerBuilderCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.Order;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.observation.DefaultServerRequestObservationConvention;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;
import org.springframework.http.server.reactive.observation.ServerRequestObservationConvention;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.handler.SimpleUrlHandlerMapping;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebHandler;

@AutoConfiguration(before = JacksonAutoConfiguration.class)
@EnableConfigurationProperties({LimitSettings.class, AddressSettings.class, ConsoleSettings.class})
@Import({
    AccessConfiguration.class,
    RequestConfiguration.class,
    Drops.class,
    Refusals.class,
    Draining.class,
    Sockets.class,
    Feeds.class
})
public class WebAutoConfiguration {
    @Bean
    Limits limits(LimitSettings settings) {
        return settings.limits();
    }

    @Bean
    MemoryBudget memoryBudget(MeterRegistry meters) {
        return new MemoryBudget(Runtime.getRuntime().maxMemory(), pool -> PoolMeters.register(pool, meters));
    }

    @Bean
    Addresses addresses(AddressSettings settings, BindAddress bind) {
        return new Addresses(settings, bind.address());
    }

    /** One of the console's files, which need no token. It comes after the API's handlers, and before the other files. */
    @Bean
    HandlerMapping consoleLinks(ConsoleSettings consoles) {
        WebHandler links = exchange -> Responses.writeJson(exchange.getResponse(), Json.bytes(consoles));
        return new SimpleUrlHandlerMapping(Map.of("/console/links.json", links), 1);
    }

    /** Sockets and feeds stay open as long as their callers like, which {@code http.server.requests} would take for latency. */
    @Bean
    ObservationPredicate timeOnlyRequestsThatDoNotWait() {
        return (name, context) -> {
            ServerHttpRequest request =
                    context instanceof ServerRequestObservationContext http ? http.getCarrier() : null;
            return request == null || (request.getHeaders().getUpgrade() == null && !Feeds.staysOpen(request));
        };
    }

    /** Only tracing would use each request's own path, and finding it takes time. */
    @Bean
    ServerRequestObservationConvention timeRequestsWithoutTheirUrls() {
        return new DefaultServerRequestObservationConvention() {
            @Override
            public KeyValues getHighCardinalityKeyValues(ServerRequestObservationContext context) {
                return KeyValues.empty();
            }
        };
    }

    /** Spring wraps each filter in a checkpoint, whose description it builds anew for every request. */
    @Bean
    WebHttpHandlerBuilderCustomizer runAllFiltersAsOne() {
        return builder -> builder.filters(filters -> {
            WebFilter all =
                    filters.stream().reduce(WebAutoConfiguration::inTurn).orElseThrow();
            filters.clear();
            filters.add(all);
        });
    }

    @Bean
    @Order(1)
    ProblemFilter problemFilter(Refusals refusals) {
        return new ProblemFilter(refusals);
    }

    @Bean
    ApiConventions apiConventions(Tokens tokens) {
        return new ApiConventions(tokens.areRequired());
    }

    private static WebFilter inTurn(WebFilter first, WebFilter second) {
        return (exchange, chain) -> first.filter(exchange, passed -> second.filter(passed, chain));
    }
}
