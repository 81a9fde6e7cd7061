package dev.shardwire.bus.mqtt;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;
import org.springframework.util.unit.DataSize;

/**
 * Give all routers the same limits.
 *
 * @param port for MQTT over TCP; without it there is only the WebSocket at {@code /mqtt}
 * @param maxSessionExpiry for which a persistent session outlasts its connection
 * @param maxStoredSize of all sessions with their filters and wills, but without their queues; shared out among subjects
 */
@ConfigurationProperties("shardwire.mqtt")
public record MqttSettings(
        @Nullable Integer port,

        @DefaultValue("30d") Duration maxSessionExpiry,
        @DefaultValue("64MB") DataSize maxStoredSize) {
    public MqttSettings {
        Assert.isTrue(port == null || (port >= 1 && port <= 65_535), "port must be from 1 to 65535, or left out");

        Assert.isTrue(
                maxSessionExpiry.toSeconds() >= 1 && maxSessionExpiry.toDays() <= 36_500,
                "max-session-expiry must be from 1s to 36500d; give it a unit");
        Assert.isTrue(maxStoredSize.toKilobytes() >= 1, "max-stored-size must be at least 1KB");
    }
}
