package dev.shardwire.bus;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;
import org.springframework.util.unit.DataSize;

/**
 * Give all routers the same.
 *
 * @param maxDepth of a tree of buses
 * @param maxBuses in all trees together
 * @param maxSubscriptions on one replica, waiting feeds included
 * @param maxBacklog on one bus, past which it takes no more simulated messages
 * @param maxInTransitSize of all simulated messages in transit, with their routes; shared out among senders
 * @param maxTraceSize of the traces of simulated messages that have landed
 * @param maxRetainedSize of all retained values; shared out among senders
 * @param maxQueues in all
 * @param maxQueuesPerSubject that one token's subject has made
 * @param maxQueueDepth jobs in one queue; shared out among senders
 * @param maxQueuedSize of the jobs of all queues; shared out among queues
 * @param maxQueueIdleTime for which a queue lasts without a member
 * @param maxKeys new keys in five minutes, and as many new producers and records of streams; shared out among senders
 * @param maxLogAge for which the log keeps a message, so how long a subscriber may stay away
 * @param maxLogSize of the logs of all partitions
 * @param cursorInterval at which quiet subscriptions are sent a fresh cursor
 */
@ConfigurationProperties("shardwire.bus")
public record BusSettings(
        @DefaultValue("64") int maxDepth,
        @DefaultValue("100000") int maxBuses,
        @DefaultValue("200000") int maxSubscriptions,
        @DefaultValue("10m") Duration maxBacklog,
        @DefaultValue("32MB") DataSize maxInTransitSize,
        @DefaultValue("16MB") DataSize maxTraceSize,
        @DefaultValue("64MB") DataSize maxRetainedSize,
        @DefaultValue("50000") int maxQueues,
        @DefaultValue("1000") int maxQueuesPerSubject,
        @DefaultValue("100000") int maxQueueDepth,
        @DefaultValue("128MB") DataSize maxQueuedSize,
        @DefaultValue("1d") Duration maxQueueIdleTime,
        @DefaultValue("500000") int maxKeys,
        @DefaultValue("1h") Duration maxLogAge,
        @DefaultValue("128MB") DataSize maxLogSize,
        @DefaultValue("5s") Duration cursorInterval) {

    public BusSettings {
        Assert.isTrue(maxDepth >= 1 && maxDepth <= 256, "max-depth must be from 1 to 256");
        Assert.isTrue(maxBuses >= 1 && maxBuses <= 500_000, "max-buses must be from 1 to 500000");
        Assert.isTrue(maxSubscriptions > 0, "max-subscriptions must be positive");
        Assert.isTrue(maxBacklog.toSeconds() >= 1, "max-backlog must be at least 1s; give it a unit, as in 10m");
        Assert.isTrue(maxInTransitSize.toKilobytes() >= 1, "max-in-transit-size must be at least 1KB");
        Assert.isTrue(maxTraceSize.toKilobytes() >= 1, "max-trace-size must be at least 1KB");
        Assert.isTrue(maxRetainedSize.toKilobytes() >= 1, "max-retained-size must be at least 1KB");
        Assert.isTrue(maxQueues >= 1 && maxQueues <= 65_000, "max-queues must be from 1 to 65000");
        Assert.isTrue(maxQueuesPerSubject > 0, "max-queues-per-subject must be positive");
        Assert.isTrue(maxQueueDepth > 0, "max-queue-depth must be positive");
        Assert.isTrue(maxQueuedSize.toKilobytes() >= 1, "max-queued-size must be at least 1KB");
        Assert.isTrue(
                maxQueueIdleTime.toSeconds() >= 1, "max-queue-idle-time must be at least 1s; give it a unit, as in 1d");
        Assert.isTrue(maxKeys > 0, "max-keys must be positive");
        Assert.isTrue(maxLogAge.toSeconds() >= 1, "max-log-age must be at least 1s; give it a unit, as in 1h");
        Assert.isTrue(maxLogSize.toKilobytes() >= 1, "max-log-size must be at least 1KB");
        Assert.isTrue(cursorInterval.toMillis() >= 50, "cursor-interval must be at least 50ms; give it a unit");
    }
}
