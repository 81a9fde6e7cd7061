package dev.shardwire.gateway.redis;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.server.redis.Partition;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.Script;
import dev.shardwire.server.redis.Store;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.springframework.util.unit.DataSize;

/**
 * How much of each limit the partitions use, from the figures that {@code usage.lua} gives their heartbeats. A limit
 * that is set holds for all partitions together. A default one follows from the size of a Redis, and so holds for the
 * partitions in that Redis: on a cluster, each master has its own. During an outage the last figures stay.
 */
@Component
final class Usage {
    static final String BANS = "bans";

    private static final Script COUNT = Script.reading("gateway/redis/count.lua");

    private static final String REDIS = "redis";
    private static final String MAIL = "mail";
    private static final String PEERS = "peers";
    private static final String ROLE_MEMORY = "role memory";

    /** More peers than are hosted or removed between two heartbeats. */
    private static final int NEAR_THE_CAP = 10_000;

    private final Partitions partitions;
    private final @Nullable DataSize maxMail;

    Usage(Partitions partitions, GatewaySettings settings, MeterRegistry meters) {
        this.partitions = partitions;
        maxMail = settings.inbox().maxTotalSize();
        Gauge.builder("shardwire.gateway.hosted.peers", () -> total(PEERS)).register(meters);
        Gauge.builder("shardwire.gateway.hosted", () -> total("peer memory"))
                .description("Redis's memory that the hosted peers take, without their mail")
                .baseUnit("bytes")
                .register(meters);
        Gauge.builder("shardwire.gateway.bans", () -> total(BANS)).register(meters);
        Gauge.builder("shardwire.gateway.members", () -> total(ROLE_MEMORY))
                .description("Redis's memory that the groups' members take")
                .baseUnit("bytes")
                .register(meters);
        Gauge.builder("shardwire.gateway.mail", () -> total(MAIL))
                .description("Redis's memory that all inboxes take")
                .baseUnit("bytes")
                .register(meters);
        Gauge.builder("shardwire.gateway.mail.max", () -> maxMail == null ? mailAtLimit() : maxMail.toBytes())
                .description("Redis's memory that all inboxes may take")
                .baseUnit("bytes")
                .register(meters);
    }

    /** What the other partitions use of the limits that these senders' messages count against, by the scripts' names. */
    Map<String, Long> elsewhere(Partition partition, Collection<String> senders) {
        Map<String, Long> used = partition.usedElsewhere(List.of("keys", "streams", MAIL), senders);
        if (maxMail == null) {
            used.put(MAIL, usedBeside(partition, MAIL));
        }

        return used;
    }

    long roleMemoryBeside(Partition partition) {
        return usedBeside(partition, ROLE_MEMORY);
    }

    long peerMemoryBeside(Partition partition) {
        return usedBeside(partition, "peer memory");
    }

    /** Near the cap it counts afresh, so that the last place can be taken once, and again right after a removal. */
    CompletableFuture<Long> peersElsewhere(Partition partition, int cap) {
        if (total(PEERS) < cap - NEAR_THE_CAP) {
            return CompletableFuture.completedFuture(partition.usedElsewhere(PEERS));
        }
        return others(partition)
                .map(store -> store.run(COUNT, List.of())
                        .handle((result, failure) ->
                                failure == null ? result.reply().number() : store.used(PEERS)))
                .reduce(CompletableFuture.completedFuture(0L), (sum, count) -> sum.thenCombine(count, Long::sum));
    }

    /** What all inboxes will take when the fullest Redis reaches its limit, if new mail falls evenly on them. */
    private long mailAtLimit() {
        long redises = stores().mapToLong(store -> store.used(REDIS)).distinct().count();
        long leastRoom = partitions.all().stream()
                .mapToLong(partition -> partition.store().used("room for mail")
                        - partition.store().used(MAIL)
                        - usedBeside(partition, MAIL))
                .min()
                .orElseThrow();
        return Math.max(0, total(MAIL) + (leastRoom > 0 ? redises * leastRoom : leastRoom));
    }

    /** By the other partitions in the same Redis. */
    private long usedBeside(Partition partition, String name) {
        long redis = partition.store().used(REDIS);
        return others(partition)
                .filter(store -> store.used(REDIS) == redis)
                .mapToLong(store -> store.used(name))
                .sum();
    }

    private long total(String name) {
        return stores().mapToLong(store -> store.used(name)).sum();
    }

    private Stream<Store> others(Partition partition) {
        return partitions.all().stream()
                .filter(other -> other.number() != partition.number())
                .map(Partition::store);
    }

    private Stream<Store> stores() {
        return partitions.all().stream().map(Partition::store);
    }
}
