package dev.shardwire.server.redis;

import static java.util.Objects.requireNonNull;

import io.lettuce.core.RedisClient;
import java.io.IOException;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Makes connections as {@code spring.data.redis.*} says. Under Sentinel, each one goes to the master of the moment. */
final class RedisConnector {
    private static final Duration ASK_SENTINELS_EVERY = Duration.ofSeconds(1);

    private final StateLoop loop;
    private final LettuceConnectionFactory factory;

    RedisConnector(StateLoop loop, LettuceConnectionFactory factory) {
        if (factory.isClusterAware()) {
            throw new UnfitRedisException("Redis Cluster is not supported. Use one Redis, or Sentinel");
        }
        if (factory.getClientConfiguration().getReadFrom().isPresent()) {
            throw new UnfitRedisException(
                    "every call must go to the master. Remove spring.data.redis.lettuce.read-from");
        }
        // The shared connection would block the thread that first uses it, and could not be replaced when it fails.
        factory.setShareNativeConnection(false);
        this.loop = loop;
        this.factory = factory;
    }

    StoreConnection connect(Consumer<Throwable> onLost) {
        return new StoreConnection(loop, factory.getReactiveConnection(), onLost);
    }

    /**
     * Fails the connection once the Sentinels name another master. A master that they cannot reach is never told of its
     * successor, and would go on taking our writes. Send the first command only when this has completed.
     */
    CompletableFuture<?> watchMaster(StoreConnection connection) {
        var sentinels = factory.getSentinelConfiguration();
        if (sentinels == null) {
            return CompletableFuture.completedFuture(true);
        }
        Mono<SocketAddress> master =
                masterNamed(requireNonNull(sentinels.getRequiredMaster().getName()));
        return connection.call(master).thenAccept(first -> failOnChange(connection, master, first));
    }

    String address() {
        var sentinels = factory.getSentinelConfiguration();
        return sentinels == null
                ? factory.getHostName() + ":" + factory.getPort()
                : "the Sentinels " + sentinels.getSentinels();
    }

    private void failOnChange(StoreConnection connection, Mono<SocketAddress> master, SocketAddress first) {
        // Sentinels that do not answer are no reason to leave a master that does.
        master.onErrorComplete()
                .delaySubscription(ASK_SENTINELS_EVERY)
                .repeat(connection::isOpen)
                .filter(named -> connection.isOpen() && !named.equals(first))
                .next()
                .subscribe(named -> loop.execute(() -> connection.fail(new IOException("the master is now " + named))));
    }

    /** Spring Data offers only {@code SENTINEL MASTERS}, which names the old master until the end of a failover. */
    private Mono<SocketAddress> masterNamed(String name) {
        return Mono.fromCallable(() -> {
                    try (var sentinel = ((RedisClient) factory.getRequiredNativeClient()).connectSentinel()) {
                        return sentinel.sync().getMasterAddrByName(name);
                    }
                })
                .subscribeOn(Schedulers.boundedElastic());
    }
}
