package dev.shardwire.bus.redis;

import dev.shardwire.bus.BusSettings;
import dev.shardwire.bus.delivery.SubscriptionLimit;
import dev.shardwire.bus.queue.DropReason;
import dev.shardwire.bus.relay.Relay;
import dev.shardwire.bus.relay.RelayMeters;
import dev.shardwire.bus.simulation.Step;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.server.web.replica.Draining;
import dev.shardwire.wire.memory.MemoryBudget;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** This router's copies of all partitions. Each holds its partition's trees, whether or not anybody here reads them. */
@Component
public final class Replicas {
    private final List<Replica> all;
    private final Relay.Common relays;
    private String latestMessageId = "";

    Replicas(
            Partitions partitions,
            StateLoop loop,
            BusSettings settings,
            MemoryBudget memory,
            Drops drops,
            Draining draining,
            MeterRegistry registry) {
        var subscriptions = new SubscriptionLimit(settings.maxSubscriptions());
        relays = Relay.Common.of(loop, memory, new RelayMeters(registry));
        var shared = new Shared(
                loop,
                settings,
                partitions.count(),
                // More than sockets read ahead, so that they are slowed before they are refused.
                memory.pool("writes", memory.heapBytes() / 6),
                memory.pool("unwritten", memory.heapBytes() / 4),
                // Arrivals that lie among each other in the log are of messages that were in transit together.
                memory.pool("replayed-data", settings.maxInTransitSize().toBytes()),
                memory.pool("retained-reads", memory.heapBytes() / 8),
                memory.pool("held-jobs", memory.heapBytes() / 16),
                subscriptions,
                relays,
                drops,
                new BusMeters(registry, partitions, subscriptions),
                new QueueMeters(registry, partitions));
        all = partitions.all().stream()
                .map(partition -> new Replica(partition, this, shared))
                .toList();
        FunctionCounter.builder("shardwire.bus.deliveries", this, Replicas::deliveries)
                .description("Messages handed to this replica's subscribers")
                .register(registry);
        Gauge.builder(
                        "shardwire.bus.retained",
                        () -> partitions.all().stream()
                                .mapToLong(one -> one.store().used("retained"))
                                .sum())
                .description("What all retained values count as")
                .baseUnit("bytes")
                .register(registry);
        Stream.of(Step.Outcome.values()).filter(Step.Outcome::isDrop).forEach(why -> drops.expect(why.code()));
        Stream.of(DropReason.values()).forEach(why -> drops.expect(why.code()));
        List<Relay> eachRelay = all.stream().map(Replica::relay).toList();
        RelayMeters.gauge(registry, eachRelay);
        draining.beforeSocketsClose(() -> Relay.endCalls(eachRelay, loop));
        all.forEach(replica -> replica.start(loop, settings.cursorInterval()));
    }

    /** By the numbers of their partitions. */
    public List<Replica> all() {
        return all;
    }

    public Relay.Common relays() {
        return relays;
    }

    public Stream<Replica> otherThan(Replica one) {
        return all.stream().filter(replica -> !replica.equals(one));
    }

    public boolean isPartitioned() {
        return all.size() > 1;
    }

    public boolean isAnyLive() {
        return all.stream().anyMatch(Replica::isLive);
    }

    /** Brings all up to date, and fails if any cannot be. */
    public CompletableFuture<List<Replica>> current() {
        return CompletableFuture.allOf(all.stream().map(Replica::current).toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> all);
    }

    /** Of the last message that this router has seen since it started; empty before the first. */
    public String latestMessageId() {
        return latestMessageId;
    }

    void saw(String messageId) {
        latestMessageId = messageId;
    }

    private long deliveries() {
        return all.stream()
                .mapToLong(replica -> replica.dispatcher().deliveries())
                .sum();
    }
}
