package dev.shardwire.naming.dns;

import dev.shardwire.naming.service.RegistryService;
import dev.shardwire.server.web.access.BindAddress;
import dev.shardwire.server.web.access.Tokens;
import dev.shardwire.wire.memory.MemoryBudget;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.InetSocketAddress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
class DnsConfiguration {
    private static final Logger log = LoggerFactory.getLogger(DnsConfiguration.class);

    /** It exists without a port too, so that its meters do. */
    @Bean
    DnsServer dnsServer(
            DnsSettings settings,
            BindAddress bind,
            Tokens tokens,
            RegistryService registry,
            MemoryBudget budget,
            MeterRegistry meters) {
        DnsServer server = new DnsServer(budget.pool("dns", budget.heapBytes() / 32), meters);
        Integer port = settings.port();
        if (port != null) {
            if (tokens.areRequired() && settings.services().isEmpty()) {
                log.warn(
                        "DNS answers for no service, because it has no tokens. List those that anybody may look up in shardwire.dns.services.");
            }
            server.listen(
                    new InetSocketAddress(bind.address(), port),
                    thread -> new Zone(
                            settings,
                            tokens.areRequired(),
                            budget.heapBytes() / 32,
                            (service, isExact) ->
                                    registry.serversNamed(service, isExact).publishOn(thread)));
        }
        return server;
    }
}
