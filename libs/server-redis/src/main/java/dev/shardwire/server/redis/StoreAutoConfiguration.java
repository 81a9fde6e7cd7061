package dev.shardwire.server.redis;

import dev.shardwire.wire.memory.MemoryBudget;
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
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.LettuceClientOptionsBuilderCustomizer;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.ReactiveHealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import reactor.core.publisher.Mono;

/** Gives a service that declares a {@link Keyspace} its {@link StateLoop} and {@link Store}. */
@AutoConfiguration(before = DataRedisAutoConfiguration.class)
@ConditionalOnBean(Keyspace.class)
public class StoreAutoConfiguration {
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
    Store store(
            StateLoop loop,
            LettuceConnectionFactory factory,
            Keyspace keyspace,
            MemoryBudget budget,
            ObjectProvider<MeterRegistry> meters) {
        return new Store(
                loop,
                new RedisConnector(loop, factory),
                keyspace,
                budget,
                meters.getIfAvailable(() -> Metrics.globalRegistry),
                StoreAutoConfiguration::exit);
    }

    /** Takes the place of Spring's, which would open a connection. It counts in neither liveness nor readiness. */
    @Bean
    ReactiveHealthIndicator redisHealthIndicator(Store store) {
        return () -> Mono.fromSupplier(() -> Health.status(statusOf(store)).build());
    }

    /**
     * Counts in readiness, so that a replica with a wrong address or password replaces no working one. A later outage
     * does not: it would take every replica away at once, with the sockets that need no Redis.
     */
    @Bean
    ReactiveHealthIndicator redisReachedHealthIndicator(Store store) {
        return () -> Mono.fromSupplier(
                () -> (store.keeper().firstUp().isDone() ? Health.up() : Health.outOfService()).build());
    }

    private static Status statusOf(Store store) {
        if (!store.isUp()) {
            return new Status(Status.DOWN.getCode(), "Redis is not available");
        }
        return store.isAtMaxMemory() ? new Status(Status.DOWN.getCode(), "Redis is full") : Status.UP;
    }

    private static void exit(UnfitRedisException reason) {
        LoggerFactory.getLogger(Store.class).error("Stopping. {}", reason.getMessage());
        // Not on the state loop, which the shutdown needs.
        new Thread(() -> System.exit(1), "exit").start();
    }
}
