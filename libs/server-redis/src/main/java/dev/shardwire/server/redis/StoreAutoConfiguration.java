package dev.shardwire.server.redis;

import static java.util.Objects.requireNonNull;

import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import io.lettuce.core.ClientOptions.DisconnectedBehavior;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.lettuce.core.resource.Transports;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import io.netty.channel.Channel;
import io.netty.resolver.dns.DnsAddressResolverGroup;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import io.netty.resolver.dns.NoopDnsCache;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.data.redis.autoconfigure.LettuceClientOptionsBuilderCustomizer;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.ReactiveHealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import reactor.core.publisher.Mono;

/** Gives a service that declares a {@link Keyspace} and a {@link Retention} its {@link StateLoop} and {@link Partitions}. */
@AutoConfiguration(before = DataRedisAutoConfiguration.class)
@ConditionalOnBean(Keyspace.class)
@EnableConfigurationProperties(RedisSettings.class)
public class StoreAutoConfiguration {
    private static final long PENDING_POOL_BYTES = 32 << 20;

    @Bean
    @ConditionalOnMissingBean
    StateLoop stateLoop() {
        return new StateLoop();
    }

    /** Puts the connections on the state loop. Boot's own bean would also add an observation to every command. */
    @Bean(destroyMethod = "shutdown")
    ClientResources lettuceClientResources(StateLoop loop) {
        // Not cached, because a Redis container that restarts may come back at another address.
        var dns = new DnsNameResolverBuilder()
                .datagramChannelType(Transports.datagramChannelClass())
                .resolveCache(NoopDnsCache.INSTANCE);
        return ClientResources.builder()
                .eventLoopGroupProvider(new StateLoopProvider(loop))
                .eventExecutorGroup(loop.group())
                .addressResolverGroup(new DnsAddressResolverGroup(dns))
                .nettyCustomizer(new NettyCustomizer() {
                    @Override
                    public void afterChannelInitialized(Channel channel) {
                        channel.pipeline().addLast(new SilenceTimeout());
                    }
                })
                .build();
    }

    /** The store replaces its connections itself. Lettuce would send unanswered writes again. */
    @Bean
    LettuceClientOptionsBuilderCustomizer connectionsThatNeverReplay() {
        return options -> options.autoReconnect(false)
                .disconnectedBehavior(DisconnectedBehavior.REJECT_COMMANDS)
                .timeoutOptions(TimeoutOptions.builder().timeoutCommands(false).build())
                .protocolVersion(ProtocolVersion.RESP2);
    }

    @Bean
    Partitions partitions(
            StateLoop loop,
            LettuceConnectionFactory factory,
            DataRedisConnectionDetails connection,
            Keyspace keyspace,
            Retention retention,
            RedisSettings settings,
            MemoryBudget budget,
            ObjectProvider<MeterRegistry> registry) {
        Topology topology = Topology.of(factory);
        // Spring would ignore it, and suites that it kept apart would share their data.
        if (topology.isCluster() && requireNonNull(connection.getStandalone()).getDatabase() != 0) {
            throw new UnfitRedisException("a cluster has only database 0. Remove spring.data.redis.database");
        }
        var faults = new FaultLog();
        var unfit = new CompletableFuture<UnfitRedisException>();
        unfit.thenAccept(StoreAutoConfiguration::exit);
        MeterRegistry meters = registry.getIfAvailable(() -> Metrics.globalRegistry);
        Pool pending = budget.pool("redis-calls", PENDING_POOL_BYTES);
        int count = keyspace.isPartitioned() ? settings.partitionsOn(topology.isCluster()) : 1;
        List<Store> stores = IntStream.range(0, count)
                .mapToObj(number -> new Place(keyspace, number, count))
                .map(place -> new Store(loop, topology, place, faults, pending, meters, unfit::complete))
                .toList();
        return new Partitions(stores, retention, topology.isCluster(), meters);
    }

    /** Takes the place of Spring's, which would open a connection. It counts in neither liveness nor readiness. */
    @Bean
    ReactiveHealthIndicator redisHealthIndicator(Partitions partitions) {
        return () -> Mono.fromSupplier(() -> Health.status(statusOf(partitions)).build());
    }

    /**
     * Counts in readiness, so that a replica with a wrong address or password replaces no working one. A later outage
     * does not: it would take every replica away at once, with the sockets that need no Redis.
     */
    @Bean
    ReactiveHealthIndicator redisReachedHealthIndicator(Partitions partitions) {
        return () -> Mono.fromSupplier(() -> (partitions.hasBeenUp() ? Health.up() : Health.outOfService()).build());
    }

    private static Status statusOf(Partitions partitions) {
        if (!partitions.isUp()) {
            return new Status(Status.DOWN.getCode(), "Redis is not available");
        }
        return partitions.isAtMaxMemory() ? new Status(Status.DOWN.getCode(), "Redis is full") : Status.UP;
    }

    private static void exit(UnfitRedisException reason) {
        LoggerFactory.getLogger(Store.class).error("Stopping. {}", reason.getMessage());
        // Not on the state loop, which the shutdown needs.
        new Thread(() -> System.exit(1), "exit").start();
    }
}
