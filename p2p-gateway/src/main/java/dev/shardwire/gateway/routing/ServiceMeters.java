package dev.shardwire.gateway.routing;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.naming.client.NamingClient;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.stereotype.Component;

/** Whether this gateway reaches the other two services. Its health leaves them out, as it does much without them. */
@Component
final class ServiceMeters {
    ServiceMeters(NamingClient naming, BusClient bus, MeterRegistry meters) {
        Gauge.builder("shardwire.gateway.naming.up", () -> naming.view().isCurrent() ? 1 : 0)
                .description("1 while this gateway's view of the registry is current")
                .register(meters);
        Gauge.builder("shardwire.gateway.router.up", () -> bus.router().isPresent() ? 1 : 0)
                .description("1 while this gateway is connected to a router")
                .register(meters);
    }
}
