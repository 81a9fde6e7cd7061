package dev.shardwire.gateway;

import dev.shardwire.gateway.communication.Rate;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;
import org.springframework.util.unit.DataSize;

/**
 * @param throttle each sender's budget and queue
 * @param bags a packet socket's unfinished messages
 * @param inbox a hosted peer's unacknowledged messages
 * @param maxHostedPeers over all gateways; by default as many as fit in 30% of Redis's {@code maxmemory}, or in 1GB if
 *     it has none
 * @param maxPrefixes that one socket listens to
 * @param maxGroups that one socket has joined, and as many that a server has put one peer in
 * @param maxGroupMembers that servers have put in one group
 * @param maxWatched peers whose presence one socket watches
 * @param presenceLinger for which a peer still looks online after its socket has ended
 * @param maxBans over all gateways
 * @param maxIgnored peers on one ignore list
 * @param maxRemembered finished messages whose state this gateway keeps; past it the oldest is forgotten early
 * @param maxKeys that one sender uses in 5 minutes; past it a send with a new key gets {@code too-many}
 * @param maxTotalKeys that all senders use in 5 minutes, shared out fairly
 * @param maxStreams records of a stream's order that all senders add to Redis in 5 minutes, shared out fairly
 * @param maxRoutingSize of the messages that wait until their targets are found
 * @param maxForwardingSize of the messages that wait for Redis, the router or another gateway
 * @param maxUnwrittenSize of the messages that wait for this gateway's sockets and inbox feeds
 */
@ConfigurationProperties("shardwire.gateway")
public record GatewaySettings(
        @DefaultValue ThrottleSettings throttle,
        @DefaultValue BagSettings bags,
        @DefaultValue InboxSettings inbox,
        @Nullable Integer maxHostedPeers,
        @DefaultValue("256") int maxPrefixes,
        @DefaultValue("64") int maxGroups,
        @DefaultValue("10000") int maxGroupMembers,
        @DefaultValue("1000") int maxWatched,
        @DefaultValue("2s") Duration presenceLinger,
        @DefaultValue("100000") int maxBans,
        @DefaultValue("1000") int maxIgnored,
        @DefaultValue("30000") int maxRemembered,
        @DefaultValue("100000") int maxKeys,
        @DefaultValue("1000000") int maxTotalKeys,
        @DefaultValue("1000000") int maxStreams,
        @DefaultValue("32MB") DataSize maxRoutingSize,
        @DefaultValue("48MB") DataSize maxForwardingSize,
        @DefaultValue("40MB") DataSize maxUnwrittenSize) {
    public GatewaySettings {
        if (maxHostedPeers != null) {
            requirePositive("max-hosted-peers", maxHostedPeers);
        }
        requirePositive("max-prefixes", maxPrefixes);
        requirePositive("max-groups", maxGroups);
        requirePositive("max-group-members", maxGroupMembers);
        requirePositive("max-watched", maxWatched);
        Assert.isTrue(
                !presenceLinger.isNegative() && presenceLinger.toMinutes() < 60,
                "presence-linger must be from 0s to under 1h");
        requirePositive("max-bans", maxBans);
        requirePositive("max-ignored", maxIgnored);
        requirePositive("max-remembered", maxRemembered);
        requirePositive("max-keys", maxKeys);
        requirePositive("max-total-keys", maxTotalKeys);
        requirePositive("max-streams", maxStreams);
        requirePositive("max-routing-size", maxRoutingSize.toBytes());
        requirePositive("max-forwarding-size", maxForwardingSize.toBytes());
        requirePositive("max-unwritten-size", maxUnwrittenSize.toBytes());
    }

    /**
     * @param bytesPerSecond for each sender; 0 for no throttle
     * @param burstBytes what an idle sender saves up; by default one second's worth, and at least 4000
     * @param groupBytesPerSecond at which one player's messages to groups fill the router's log; 0 for no limit
     * @param maxQueuedSize for each sender; past it a send is refused with {@code queue-full}
     * @param maxTotalSize for all of this gateway's senders; past it the messages of the one that holds the
     *     most fail with {@code queue-full}
     */
    public record ThrottleSettings(
            @DefaultValue("1048576") long bytesPerSecond,
            @Nullable Long burstBytes,
            @DefaultValue("131072") long groupBytesPerSecond,
            @DefaultValue("8MB") DataSize maxQueuedSize,
            @DefaultValue("48MB") DataSize maxTotalSize) {
        public ThrottleSettings {
            Assert.isTrue(bytesPerSecond >= 0, "bytes-per-second must be positive, or 0 for no throttle");
            Assert.isTrue(burstBytes == null || burstBytes >= 250, "burst-bytes must be at least 250, for one packet");
            Assert.isTrue(groupBytesPerSecond >= 0, "group-bytes-per-second must be positive, or 0 for no limit");
            requirePositive("max-queued-size", maxQueuedSize.toBytes());
            requirePositive("max-total-size", maxTotalSize.toBytes());
        }

        public Rate rate() {
            return burstBytes == null ? Rate.of(bytesPerSecond) : new Rate(bytesPerSecond, burstBytes, 0);
        }

        public Rate groupRate() {
            return Rate.of(groupBytesPerSecond);
        }
    }

    /**
     * @param maxCount on one socket; past it a new message is discarded with {@code bags-full}
     * @param maxSize on one socket; past it the growing message is discarded with {@code bags-full}
     * @param maxTotalSize on this gateway; past it the socket that holds the most loses its bags
     * @param timeout how long a bag waits for its next packet
     */
    public record BagSettings(
            @DefaultValue("256") int maxCount,
            @DefaultValue("4MB") DataSize maxSize,
            @DefaultValue("24MB") DataSize maxTotalSize,
            @DefaultValue("60s") Duration timeout) {
        public BagSettings {
            requirePositive("max-count", maxCount);
            Assert.isTrue(maxSize.toBytes() > 0 && maxSize.toGigabytes() < 1, "max-size must be from 1B to under 1GB");
            requirePositive("max-total-size", maxTotalSize.toBytes());
            Assert.isTrue(timeout.toMillis() >= 100, "timeout must be at least 100ms; give it a unit, as in 60s");
        }
    }

    /**
     * Past any of these, senders get {@code inbox-full}.
     *
     * @param maxMessages in one inbox, of which one player may fill half
     * @param maxSize of one inbox's messages as JSON, of which one player may fill half
     * @param maxSentSize of Redis's memory, for one player's messages in all inboxes
     * @param maxTotalSize of Redis's memory, for all inboxes; by default a third of its {@code maxmemory}, or 512MB if
     *     it has none
     */
    public record InboxSettings(
            @DefaultValue("10000") int maxMessages,
            @DefaultValue("16MB") DataSize maxSize,
            @DefaultValue("32MB") DataSize maxSentSize,
            @Nullable DataSize maxTotalSize) {
        public InboxSettings {
            requirePositive("max-messages", maxMessages);
            requirePositive("max-size", maxSize.toBytes());
            requirePositive("max-sent-size", maxSentSize.toBytes());
            if (maxTotalSize != null) {
                requirePositive("max-total-size", maxTotalSize.toBytes());
            }
        }
    }

    private static void requirePositive(String name, long value) {
        Assert.isTrue(value > 0, name + " must be positive");
    }
}
