package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.gateway.delivery.Pools;
import dev.shardwire.gateway.message.Serialized;
import dev.shardwire.gateway.packet.Bags;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.springframework.stereotype.Component;

/** The bags of all packet sockets: expires them, and bounds their total at the cost of whoever holds the most. */
@Component
final class OpenBags {
    private static final int BAG_OVERHEAD_BYTES = 1024;
    private static final int SWEEPS_PER_TIMEOUT = 30;

    private record Holding(int count, Lease lease) {}

    private final Map<Bags, Holding> holdings = new HashMap<>();
    private final Bags.Caps caps;
    private final Pool pool;
    private long count;

    OpenBags(StateLoop loop, Limits limits, GatewaySettings settings, Pools pools, Drops drops, MeterRegistry meters) {
        var bags = settings.bags();
        caps = new Bags.Caps(bags.maxCount(), (int) bags.maxSize().toBytes(), limits.maxMessageBytes(), bags.timeout());
        pool = pools.bags();
        drops.expect("bag-expired", "bag-abandoned", "bags-full");
        Gauge.builder("shardwire.gateway.open.bags", () -> count).register(meters);
        loop.every(bags.timeout().dividedBy(SWEEPS_PER_TIMEOUT), this::expire);
    }

    Bags create(BiConsumer<Bags.Address, Refusal> onDiscard) {
        return new Bags(caps, Serialized::isOpenedBy, onDiscard);
    }

    /** Call it after each change to a socket's bags. */
    void update(Bags bags) {
        Holding before = holdings.remove(bags);
        if (before != null) {
            count -= before.count;
            before.lease.release();
        }
        if (bags.count() > 0) {
            count += bags.count();
            long bytes = bags.bytes() + (long) bags.count() * BAG_OVERHEAD_BYTES;
            holdings.put(bags, new Holding(bags.count(), pool.lease(bags, bytes)));
        }
        if (pool.isOverdrawn() && pool.largestOwner() instanceof Bags largest) {
            largest.discardAll(new Refusal(
                    429,
                    "bags-full",
                    "The gateway is full of unfinished messages, and this connection held the most."));
            update(largest);
        }
    }

    private void expire() {
        for (Bags bags : List.copyOf(holdings.keySet())) {
            bags.expire(System.nanoTime());
            update(bags);
        }
    }
}
