package dev.shardwire.naming;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.shardwire.naming.commit.Identity;
import dev.shardwire.naming.liveness.Clocks;
import dev.shardwire.naming.redis.LogReader;
import dev.shardwire.naming.redis.RedisCommitLog;
import dev.shardwire.naming.replica.Pools;
import dev.shardwire.naming.replica.Replica;
import dev.shardwire.server.redis.Keyspace;
import dev.shardwire.server.redis.Log;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.Retention;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.redis.Store;
import dev.shardwire.server.web.replica.Addresses;
import dev.shardwire.server.web.replica.Draining;
import dev.shardwire.wire.memory.MemoryBudget;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import java.time.Duration;
import java.time.InstantSource;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.publisher.Mono;

/** Puts the rules on the state loop, between Redis and the API. */
@Configuration(proxyBeanMethods = false)
class NamingConfiguration {
    private static final Duration TICK = Duration.ofMillis(50);

    /** Only replicas read the log, and one that falls further behind loads the hashes again. */
    private static final Retention LOG_RETENTION = new Retention(Duration.ofMinutes(2), 16 << 20);

    @Bean
    static Keyspace keyspace() {
        return new Keyspace("naming", 1);
    }

    @Bean
    Retention retention() {
        return LOG_RETENTION;
    }

    @Bean
    Store store(Partitions partitions) {
        return partitions.first().store();
    }

    @Bean
    Log log(Partitions partitions) {
        return partitions.first().log();
    }

    @Bean
    Replica replica(
            NamingSettings settings,
            MemoryBudget budget,
            Log log,
            StateLoop loop,
            Addresses addresses,
            MeterRegistry meters,
            Store store,
            Draining draining) {
        CompletableFuture<String> url = addresses.advertised().thenApply(URI::toASCIIString);
        NamingMeters observer = new NamingMeters(meters, settings.capacity());
        RedisCommitLog commitLog = new RedisCommitLog(log);
        Replica replica = new Replica(
                new Identity(UUID.randomUUID().toString(), () -> url.getNow("")),
                settings.rules(),
                Pools.of(budget),
                new Clocks(() -> NANOSECONDS.toMillis(System.nanoTime()), InstantSource.system()),
                commitLog,
                loop,
                observer);
        log.follow(new LogReader(store, loop, commitLog, replica));
        loop.every(TICK, () -> {
            replica.onTick();
            observer.sample(replica);
        });
        draining.beforeSocketsClose(() -> Mono.create(sink -> loop.execute(() -> replica.leave(sink::success))));
        return replica;
    }
}
