package dev.shardwire.gateway.redis;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.server.redis.Script;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.redis.Store;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import org.springframework.stereotype.Component;

/** Shows how near all inboxes together are to their cap. During an outage the last figures stay. */
@Component
final class MailMeters {
    private static final Script USAGE = Script.reading(
            "gateway/redis/position.lua",
            "gateway/redis/tally.lua",
            "gateway/redis/mail.lua",
            "gateway/redis/usage.lua");

    private volatile long usedBytes;
    private volatile long maxBytes;

    MailMeters(Store store, StateLoop loop, GatewaySettings settings, MeterRegistry meters) {
        Gauge.builder("shardwire.gateway.mail", () -> usedBytes)
                .description("Redis's memory that all inboxes take")
                .baseUnit("bytes")
                .register(meters);
        Gauge.builder("shardwire.gateway.mail.max", () -> maxBytes)
                .description("Redis's memory that all inboxes may take")
                .baseUnit("bytes")
                .register(meters);
        List<String> caps = List.of(MailCaps.argument(settings.inbox()));
        loop.every(
                Duration.ofSeconds(1),
                () -> store.run(USAGE, caps).thenAccept(result -> {
                    usedBytes = result.reply().get(0).number();
                    maxBytes = result.reply().get(1).number();
                }));
    }
}
