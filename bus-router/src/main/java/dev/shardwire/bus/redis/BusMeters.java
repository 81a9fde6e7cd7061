package dev.shardwire.bus.redis;

import dev.shardwire.bus.delivery.SubscriptionLimit;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.server.redis.Partitions;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.Collections;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The router's own meters, for all partitions together. A scrape reads plain numbers, never the loop's collections. */
final class BusMeters {
    private record Figures(int buses, int worlds, int inTransit) {}

    private final Counter messages;
    private final Timer deliveries;
    private final AtomicReferenceArray<Figures> byPartition;
    private final AtomicLongArray backlogMicros;

    BusMeters(MeterRegistry registry, Partitions partitions, SubscriptionLimit subscriptions) {
        byPartition = new AtomicReferenceArray<>(
                Collections.nCopies(partitions.count(), new Figures(0, 0, 0)).toArray(Figures[]::new));
        backlogMicros = new AtomicLongArray(partitions.count());
        messages = Counter.builder("shardwire.bus.messages")
                .description("Messages and simulated arrivals that this replica has written to the log")
                .register(registry);
        deliveries = Timer.builder("shardwire.deliveries")
                .description("Applying one log entry and handing its messages to this replica's subscribers")
                .register(registry);
        Gauge.builder("shardwire.bus.subscriptions", subscriptions::subscriptions)
                .description("On this replica, waiting feeds included")
                .register(registry);
        Gauge.builder("shardwire.bus.buses", () -> each(Figures::buses).sum()).register(registry);
        Gauge.builder("shardwire.bus.worlds", () -> each(Figures::worlds).sum()).register(registry);
        Gauge.builder("shardwire.bus.in.transit", () -> each(Figures::inTransit).sum())
                .description("Simulated messages that some bus has yet to carry")
                .register(registry);
        Gauge.builder(
                        "shardwire.bus.backlog",
                        () -> IntStream.range(0, backlogMicros.length())
                                        .mapToLong(backlogMicros::get)
                                        .reduce(0, Math::max)
                                / 1e6)
                .description("The longest backlog of any bus, on the clock of its world")
                .baseUnit("seconds")
                .register(registry);
    }

    void written(int messageCount) {
        messages.increment(messageCount);
    }

    void applied(long nanos) {
        deliveries.record(nanos, TimeUnit.NANOSECONDS);
    }

    void note(int partition, State state) {
        Forest forest = state.forest();
        byPartition.set(
                partition,
                new Figures(forest.size(), forest.worldCount(), state.traffic().size()));
    }

    void noteBacklog(int partition, long micros) {
        backlogMicros.set(partition, micros);
    }

    private LongStream each(ToLongFunction<Figures> figure) {
        return IntStream.range(0, byPartition.length())
                .mapToObj(byPartition::get)
                .mapToLong(figure);
    }
}
