package dev.shardwire.bus.relay;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.delivery.TransientFanOut.Loss;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The meters of calls and transient messages, for all partitions together. */
public final class RelayMeters {
    private final Counter published;
    private final Counter calls;
    private final Map<Loss, Counter> losses = new EnumMap<>(Loss.class);

    public RelayMeters(MeterRegistry registry) {
        published = Counter.builder("shardwire.bus.transient")
                .description("Transient messages published on this replica")
                .register(registry);
        calls = Counter.builder("shardwire.bus.calls")
                .description("Calls made on this replica")
                .register(registry);
        for (Loss loss : Loss.values()) {
            losses.put(
                    loss,
                    Counter.builder("shardwire.bus.transient.dropped")
                            .description("Transient messages that a subscription or the other routers did not get")
                            .tag("reason", loss.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                            .register(registry));
        }
    }

    /** A scrape only asks each relay for plain numbers. */
    public static void gauge(MeterRegistry registry, List<Relay> relays) {
        Gauge.builder(
                        "shardwire.bus.calls.pending",
                        () -> relays.stream().mapToInt(Relay::pendingCalls).sum())
                .description("Calls made on this replica that have no outcome yet")
                .register(registry);
        Gauge.builder(
                        "shardwire.bus.responders",
                        () -> relays.stream().mapToInt(Relay::responders).sum())
                .description("On this replica")
                .register(registry);
    }

    void published() {
        published.increment();
    }

    void called() {
        calls.increment();
    }

    void lost(Loss why) {
        requireNonNull(losses.get(why)).increment();
    }
}
