package dev.shardwire.bus;

import dev.shardwire.bus.commit.Dropped;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.simulation.Step;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.server.redis.Keyspace;
import dev.shardwire.server.redis.Log;
import dev.shardwire.server.redis.Retention;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.redis.Store;
import dev.shardwire.server.web.access.ServiceToken;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.server.web.replica.Addresses;
import dev.shardwire.server.web.replica.Draining;
import dev.shardwire.wire.memory.MemoryBudget;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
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
        return new Keyspace("bus", 2).migratingFrom(1).onMint("bus/redis/mint.lua");
    }

    @Bean
    Log log(Store store, BusSettings settings, MeterRegistry meters) {
        return new Log(
                store, new Retention(settings.maxLogAge(), settings.maxLogSize().toBytes()), meters);
    }

    @Bean
    Replica replica(
            Store store,
            Log busLog,
            StateLoop loop,
            BusSettings settings,
            MemoryBudget memory,
            Drops drops,
            MeterRegistry meters) {
        Stream.of(Step.Outcome.values()).filter(Step.Outcome::isDrop).forEach(why -> drops.expect(why.code()));
        Consumer<Dropped> record = dropped -> drops.record(dropped.reason(), dropped.id());
        return new Replica(store, busLog, loop, settings, memory, record, meters);
    }

    /** Registers this router for clients to find, once it has reached Redis. The router itself needs nothing from the naming service. */
    @Bean
    NamingClient naming(Addresses addresses, ServiceToken token, Draining draining, Store store) {
        NamingClient naming = NamingClient.to(addresses.namingUrls())
                .watch(List.of())
                .token(token)
                .callbacksOnLoop()
                .waitOutRefusals()
                .start();
        addresses
                .advertised()
                .thenCombine(store.firstUp(), (url, up) -> url)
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
