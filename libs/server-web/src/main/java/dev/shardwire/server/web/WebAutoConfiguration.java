package dev.shardwire.server.web;

import dev.shardwire.server.web.access.BindAddress;
import dev.shardwire.server.web.access.Tokens;
import dev.shardwire.server.web.feed.Feeds;
import dev.shardwire.server.web.openapi.ApiConventions;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.server.web.problem.ProblemFilter;
import dev.shardwire.server.web.problem.Refusals;
import dev.shardwire.server.web.replica.AddressSettings;
import dev.shardwire.server.web.replica.Addresses;
import dev.shardwire.server.web.replica.Draining;
import dev.shardwire.server.web.replica.LimitSettings;
import dev.shardwire.server.web.socket.Sockets;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.memory.MemoryBudget;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationPredicate;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.Order;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.observation.ServerRequestObservationContext;

@AutoConfiguration(before = JacksonAutoConfiguration.class)
@EnableConfigurationProperties({LimitSettings.class, AddressSettings.class})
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

    /** Sockets and feeds stay open as long as their callers like, which {@code http.server.requests} would take for latency. */
    @Bean
    ObservationPredicate timeOnlyRequestsThatDoNotWait() {
        return (name, context) -> {
            ServerHttpRequest request =
                    context instanceof ServerRequestObservationContext http ? http.getCarrier() : null;
            return request == null || (request.getHeaders().getUpgrade() == null && !Feeds.staysOpen(request));
        };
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
}
