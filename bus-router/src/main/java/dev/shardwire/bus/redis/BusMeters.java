package dev.shardwire.bus.redis;

import dev.shardwire.bus.delivery.Dispatcher;
import dev.shardwire.bus.log.State;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** The router's own meters. A scrape reads plain numbers, never the state loop's collections. */
final class BusMeters {
    private final Counter messages;
    private final Timer deliveries;
    private volatile int buses;
    private volatile int inTransit;
    private volatile long busyUntilMicros;

    BusMeters(MeterRegistry registry, Dispatcher dispatcher, LongSupplier nowMicros) {
        messages = Counter.builder("shardwire.bus.messages")
                .description("Messages and simulated arrivals in the log; every replica counts them all")
                .register(registry);
        deliveries = Timer.builder("shardwire.deliveries")
                .description("Applying one log entry and handing its messages to this replica's subscribers")
                .register(registry);
        FunctionCounter.builder("shardwire.bus.deliveries", dispatcher, Dispatcher::deliveries)
                .description("Messages handed to this replica's subscribers")
                .register(registry);
        Gauge.builder("shardwire.bus.subscriptions", dispatcher::subscriptions)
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

    void applied(int messageCount, long nanos) {
        messages.increment(messageCount);
        deliveries.record(nanos, TimeUnit.NANOSECONDS);
    }

    void note(State state) {
        buses = state.forest().size();
        inTransit = state.traffic().size();
        busyUntilMicros = state.traffic().lastDueMicros();
    }
}
