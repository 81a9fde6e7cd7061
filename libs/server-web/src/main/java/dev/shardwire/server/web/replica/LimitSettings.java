package dev.shardwire.server.web.replica;

import dev.shardwire.wire.Limits;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;
import org.springframework.util.unit.DataSize;

/**
 * @param maxMessageSize of a request body, frame or message
 * @param maxNesting of a value
 * @param maxNameBytes of a name, id or prefix
 * @param maxUnsentSize of what one socket has yet to write; past it the socket closes as {@code slow-consumer}
 * @param maxSockets open on this replica, and as many waiting feeds again
 * @param silence after which a socket is closed; the gateway's own default is 30 s
 */
@ConfigurationProperties("shardwire.limits")
public record LimitSettings(
        @DefaultValue("1MB") DataSize maxMessageSize,
        @DefaultValue("100") int maxNesting,
        @DefaultValue("128") int maxNameBytes,
        @DefaultValue("16MB") DataSize maxUnsentSize,
        @DefaultValue("50000") int maxSockets,
        @DefaultValue("10s") Duration silence) {

    public LimitSettings {
        Assert.isTrue(
                maxMessageSize.toBytes() >= 1024 && maxMessageSize.toBytes() <= 8 << 20,
                "max-message-size must be from 1KB to 8MB");
        Assert.isTrue(maxNesting >= 2 && maxNesting <= 400, "max-nesting must be from 2 to 400");
        Assert.isTrue(maxNameBytes >= 64 && maxNameBytes <= 255, "max-name-bytes must be from 64 to 255");
        Assert.isTrue(maxUnsentSize.compareTo(maxMessageSize) > 0, "max-unsent-size must be over max-message-size");
        Assert.isTrue(maxSockets > 0, "max-sockets must be positive");
        Assert.isTrue(silence.toMillis() >= 100, "silence must be at least 100ms; give it a unit, as in 10s");
    }

    /** What a reader's socket is filled to. Well short of the cap, since one more message and any number of answers may follow. */
    public long fullAtBytes() {
        return Math.max(1, (maxUnsentSize.toBytes() - maxMessageSize.toBytes()) / 8);
    }

    public Limits limits() {
        return new Limits((int) maxMessageSize.toBytes(), maxNesting, maxNameBytes);
    }
}
