package dev.shardwire.naming;

import dev.shardwire.naming.liveness.Timing;
import dev.shardwire.naming.registry.Capacity;
import dev.shardwire.naming.replica.Replica;
import dev.shardwire.naming.sync.SyncFrames;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.Assert;
import org.springframework.util.unit.DataSize;

/**
 * @param grace how long owners have to come back after a new epoch, or after their replica stopped or died
 * @param lingerSeconds how long a session outlives a socket that closed uncleanly, unless its {@code hello} says
 * @param replicaSilence after which the other replicas take one for dead
 * @param tombstoneAge after which a tombstone is trimmed
 * @param maxTombstones of servers; past it the oldest are trimmed
 * @param maxEntries of servers; past it a new one is refused as {@code too-many}
 * @param maxSize of all servers' JSON together; past it a write that adds to it is refused as {@code too-many}
 * @param maxEntrySize of one entry's JSON; past it the entry is refused as {@code too-large}
 */
@ConfigurationProperties("shardwire.naming")
public record NamingSettings(
        @DefaultValue("10s") Duration grace,
        @DefaultValue("2") @DurationUnit(ChronoUnit.SECONDS) Duration lingerSeconds,
        @DefaultValue("5s") Duration replicaSilence,
        @DefaultValue("1h") Duration tombstoneAge,
        @DefaultValue("100000") int maxTombstones,
        @DefaultValue("150000") int maxEntries,
        @DefaultValue("32MB") DataSize maxSize,
        @DefaultValue("16KB") DataSize maxEntrySize,
        @DefaultValue PeerSettings peers) {

    public NamingSettings {
        Assert.isTrue(grace.toMillis() >= 500, "grace must be at least 500ms; give it a unit, as in 10s");
        Assert.isTrue(!lingerSeconds.isNegative(), "linger-seconds must not be negative");
        Assert.isTrue(
                replicaSilence.toMillis() >= 1000, "replica-silence must be at least 1s; give it a unit, as in 5s");
        Assert.isTrue(tombstoneAge.toMillis() >= 1000, "tombstone-age must be at least 1s; give it a unit, as in 1h");
        Assert.isTrue(
                maxEntrySize.toBytes() >= 1024 && maxEntrySize.toBytes() <= 256 << 10,
                "max-entry-size must be from 1KB to 256KB");
        checkRoom("", maxEntries, maxSize, maxTombstones, maxEntrySize);
        checkRoom("peers.", peers.maxEntries(), peers.maxSize(), peers.maxTombstones(), maxEntrySize);
    }

    /**
     * The room for the entries of connected players, which count towards none of the servers' limits.
     *
     * @param maxEntries connected to all gateways; past it a login is refused as {@code too-many}
     * @param maxSize of their entries' JSON together; past it a login is refused as {@code too-many}
     * @param maxTombstones of players who have left; past it the oldest are trimmed
     */
    public record PeerSettings(
            @DefaultValue("150000") int maxEntries,
            @DefaultValue("40MB") DataSize maxSize,
            @DefaultValue("50000") int maxTombstones) {}

    Capacity capacity() {
        return new Capacity(
                new Capacity.Limit(maxEntries, maxSize.toBytes(), maxTombstones),
                new Capacity.Limit(peers.maxEntries(), peers.maxSize().toBytes(), peers.maxTombstones()));
    }

    Replica.Rules rules() {
        return new Replica.Rules(
                new Timing(grace.toMillis(), replicaSilence.toMillis(), tombstoneAge.toMillis()),
                capacity(),
                SyncFrames.PART_BYTES);
    }

    private static void checkRoom(String prefix, int entries, DataSize size, int tombstones, DataSize entrySize) {
        Assert.isTrue(entries > 0, prefix + "max-entries must be positive");
        Assert.isTrue(
                size.compareTo(entrySize) >= 0 && size.toMegabytes() <= 1024,
                prefix + "max-size must be from max-entry-size to 1GB");
        Assert.isTrue(tombstones >= 0, prefix + "max-tombstones must not be negative");
    }
}
