package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.gateway.message.Message;
import dev.shardwire.gateway.packet.Bags;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Collections;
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

    private record Holding(int count, long bytes) {
        static final Holding NONE = new Holding(0, 0);
    }

    private final Map<Bags, Holding> holdings = new HashMap<>();
    private final Bags.Caps caps;
    private final long maxBytes;
    private long count;
    private long bytes;

    OpenBags(StateLoop loop, Limits limits, GatewaySettings settings, Drops drops, MeterRegistry meters) {
        var bags = settings.bags();
        caps = new Bags.Caps(bags.maxCount(), (int) bags.maxSize().toBytes(), limits.maxMessageBytes(), bags.timeout());
        maxBytes = bags.maxTotalSize().toBytes();
        drops.expect("bag-expired", "bag-abandoned", "bags-full");
        Gauge.builder("shardwire.gateway.open.bags", () -> count).register(meters);
        loop.every(bags.timeout().dividedBy(SWEEPS_PER_TIMEOUT), this::expire);
    }

    Bags create(BiConsumer<Bags.Address, Refusal> onDiscard) {
        return new Bags(caps, Message::isOpenedBy, onDiscard);
    }

    /** Call it after each change to a socket's bags. */
    void update(Bags bags) {
        Holding now = new Holding(bags.count(), bags.bytes() + (long) bags.count() * BAG_OVERHEAD_BYTES);
        Holding before = holdings.getOrDefault(bags, Holding.NONE);
        holdings.compute(bags, (same, earlier) -> now.count == 0 ? null : now);
        count += now.count - before.count;
        bytes += now.bytes - before.bytes;
        if (bytes > maxBytes) {
            Bags largest = Collections.max(
                            holdings.entrySet(), (a, b) -> Long.compare(a.getValue().bytes, b.getValue().bytes))
                    .getKey();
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
