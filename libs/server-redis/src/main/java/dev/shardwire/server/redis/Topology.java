package dev.shardwire.server.redis;

import java.time.Duration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import reactor.core.publisher.Mono;

/** Finds the Redis that has a partition, as {@code spring.data.redis.*} says. All partitions share one. */
interface Topology {
    /** For this long, all partitions that look for their masters get the same answer. */
    Duration ANSWER_HOLDS = Duration.ofMillis(200);

    Duration ASK_AGAIN_EVERY = Duration.ofSeconds(1);

    static Topology of(LettuceConnectionFactory factory) {
        if (factory.getClientConfiguration().getReadFrom().isPresent()) {
            throw new UnfitRedisException(
                    "every call must go to the master. Remove spring.data.redis.lettuce.read-from");
        }
        // The shared connection would block the thread that first uses it, and could not be replaced when it fails.
        factory.setShareNativeConnection(false);
        if (factory.isClusterAware()) {
            return new ClusterTopology(factory);
        }
        return factory.isRedisSentinelAware() ? new SentinelTopology(factory) : new Standalone(factory);
    }

    /** The master of the moment. It may answer on any thread. */
    Mono<Master> masterOf(HashTag tag);

    /** For the log, while no master is known. */
    String address();

    default boolean isCluster() {
        return false;
    }

    record Standalone(LettuceConnectionFactory factory) implements Topology {
        @Override
        public Mono<Master> masterOf(HashTag tag) {
            return Mono.just(new Master(address(), factory, Mono.never()));
        }

        @Override
        public String address() {
            return factory.getHostName() + ":" + factory.getPort();
        }
    }
}
