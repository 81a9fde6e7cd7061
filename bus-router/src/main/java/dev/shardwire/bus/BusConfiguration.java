package dev.shardwire.bus;

import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.server.redis.Keyspace;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.Retention;
import dev.shardwire.server.redis.Script;
import dev.shardwire.server.web.access.ServiceToken;
import dev.shardwire.server.web.replica.Addresses;
import dev.shardwire.server.web.replica.Draining;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.publisher.Mono;

@Configuration(proxyBeanMethods = false)
class BusConfiguration {
    private static final Logger log = LoggerFactory.getLogger(BusConfiguration.class);

    @Bean
    Keyspace keyspace() {
        return new Keyspace("bus", 3)
                .migratingFrom(1)
                .migratingFrom(2)
                .partitioned()
                .withUsage(Script.QUOTA, "bus/redis/usage.lua")
                .onMint("bus/redis/mint.lua");
    }

    @Bean
    Retention retention(BusSettings settings) {
        return new Retention(settings.maxLogAge(), settings.maxLogSize().toBytes());
    }

    /** Registers this router for clients to find, once it has reached Redis. The router itself needs nothing from the naming service. */
    @Bean
    NamingClient naming(Addresses addresses, ServiceToken token, Draining draining, Partitions partitions) {
        NamingClient naming = NamingClient.to(addresses.namingUrls())
                .watch(List.of())
                .token(token)
                .callbacksOnLoop()
                .waitOutRefusals()
                .start();
        addresses
                .advertised()
                .thenCombine(partitions.firstUp(), (url, up) -> url)
                .thenCompose(url ->
                        naming.register(Registration.of(Services.BUS_ROUTER, url.getAuthority(), url.toString())))
                .exceptionally(refused -> {
                    if (!draining.isDraining()) {
                        log.warn("The naming service will not list this router: {}", refused.getMessage());
                    }
                    return null;
                });
        draining.beforeSocketsClose(() -> Mono.fromFuture(naming.closeAsync()).take(Duration.ofMillis(500)));
        return naming;
    }
}
