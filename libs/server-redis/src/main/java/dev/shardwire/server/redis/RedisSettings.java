package dev.shardwire.server.redis;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.Assert;

/**
 * @param partitions over which the router and the gateway spread their data: 1, or 16 on a cluster. It can only be
 *     raised
 */
@ConfigurationProperties("shardwire.redis")
record RedisSettings(@Nullable Integer partitions) {
    private static final int MAX_PARTITIONS = 256;
    private static final int ON_A_CLUSTER = 16;

    RedisSettings {
        Assert.isTrue(
                partitions == null || (partitions >= 1 && partitions <= MAX_PARTITIONS),
                "partitions must be from 1 to " + MAX_PARTITIONS);
    }

    int partitionsOn(boolean isCluster) {
        return requireNonNullElse(partitions, isCluster ? ON_A_CLUSTER : 1);
    }
}
