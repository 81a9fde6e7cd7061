package dev.shardwire.gateway.routing;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.gateway.delivery.MessageStatus;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs the messages that go to the {@code print} interface. Any player may print, and must not fill the log. */
final class PrintLog {
    private static final Logger log = LoggerFactory.getLogger(PrintLog.class);
    private static final int MAX_PACKETS = 16;
    private static final int MAX_MESSAGES = 100;
    private static final Duration PERIOD = Duration.ofSeconds(10);

    private int printedInPeriod;

    PrintLog(StateLoop loop) {
        loop.every(PERIOD, () -> printedInPeriod = 0);
    }

    void print(String sender, MessageStatus status) {
        if (++printedInPeriod > MAX_MESSAGES) {
            return;
        }
        List<String> packets = requireNonNullElse(status.printed(), List.<byte[]>of()).stream()
                .limit(MAX_PACKETS)
                .map(Base64.getEncoder()::encodeToString)
                .toList();
        log.info("Printed {} from {}, {} packets: {}", status.id(), Refusal.quote(sender), status.packets(), packets);
    }
}
