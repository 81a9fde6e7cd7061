package dev.shardwire.bus.redis;

import dev.shardwire.bus.delivery.Hub;
import dev.shardwire.bus.log.State;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.LongSupplier;

/** The router's own meters. A scrape reads plain numbers, never the state loop's collections. */
final class BusMeters {
    private final Counter messages;
    private volatile int buses;
    private volatile int inTransit;
    private volatile long busyUntilMicros;

    BusMeters(MeterRegistry registry, Hub hub, LongSupplier nowMicros) {
        messages = Counter.builder("shardwire.bus.messages")
                .description("Messages and simulated arrivals in the log; every replica counts them all")
                .register(registry);
        FunctionCounter.builder("shardwire.bus.deliveries", hub, Hub::deliveries)
                .description("Messages handed to this replica's subscribers")
                .register(registry);
        Gauge.builder("shardwire.bus.subscriptions", hub::subscriptions)
                .description("On this replica, waiting feeds included")
                .register(registry);
        Gauge.builder("shardwire.bus.buses", () -> buses).register(registry);
        Gauge.builder("shardwire.bus.in.transit", () -> inTransit)
                .description("Simulated messages that some bus has yet to carry")
                .register(registry);
        Gauge.builder("shardwire.bus.backlog", () -> Math.max(0, busyUntilMicros - nowMicros.getAsLong()) / 1e6)
                .description("The longest backlog of any bus")
                .baseUnit("seconds")
                .register(registry);
    }

    void logged(int count) {
        messages.increment(count);
    }

    void note(State state) {
        buses = state.forest().size();
        inTransit = state.traffic().size();
        busyUntilMicros = state.traffic().lastDueMicros();
    }
}
