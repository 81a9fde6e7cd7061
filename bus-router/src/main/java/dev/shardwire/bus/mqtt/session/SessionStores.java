package dev.shardwire.bus.mqtt.session;

import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.redis.Replicas;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.problem.Drops;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;

/** A {@link SessionStore} for each partition. */
public final class SessionStores {
    private final List<SessionStore> all;

    public SessionStores(
            Partitions partitions,
            Replicas replicas,
            StateLoop loop,
            long maxBytes,
            Drops drops,
            MeterRegistry meters) {
        all = replicas.all().stream()
                .map(replica ->
                        new SessionStore(partitions.all().get(replica.number()), replica, loop, maxBytes, drops))
                .toList();
        all.forEach(store -> loop.every(SessionStore.TICK, store::tick));
        drops.expect(Wills.REFUSED);
        Gauge.builder("shardwire.mqtt.sessions", () -> total(partitions, "mqtt-sessions"))
                .description("Of all routers, connected or not")
                .register(meters);
        Gauge.builder("shardwire.mqtt.stored", () -> total(partitions, "mqtt"))
                .description("What all MQTT sessions count as, without their queues")
                .baseUnit("bytes")
                .register(meters);
    }

    public SessionStore of(Replica replica) {
        return all.get(replica.number());
    }

    private static long total(Partitions partitions, String figure) {
        return partitions.all().stream()
                .mapToLong(one -> one.store().used(figure))
                .sum();
    }
}
