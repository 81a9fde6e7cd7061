package dev.shardwire.bus.mqtt;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.mqtt.packet.Reason;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** The meters of this replica's MQTT connections. */
@Component
final class MqttMeters {
    private final AtomicInteger connections = new AtomicInteger();
    private final Map<Reason, Counter> disconnects = new EnumMap<>(Reason.class);

    MqttMeters(MeterRegistry registry) {
        Gauge.builder("shardwire.mqtt.connections", connections::get)
                .description("That have logged in on this replica")
                .register(registry);
        Stream.of(Reason.values())
                .filter(Reason::canEndAConnection)
                .forEach(reason -> disconnects.put(
                        reason,
                        Counter.builder("shardwire.mqtt.disconnects")
                                .description("Connections that this replica has refused or ended")
                                .tag("reason", reason.label())
                                .register(registry)));
    }

    void count(int moreConnections) {
        connections.addAndGet(moreConnections);
    }

    void disconnected(Reason why) {
        requireNonNull(disconnects.get(why)).increment();
    }
}
