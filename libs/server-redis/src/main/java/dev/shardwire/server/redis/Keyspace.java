package dev.shardwire.server.redis;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How a service keeps its data.
 *
 * @param service the service's short name
 * @param formatVersion the layout that this release reads and writes
 * @param isPartitioned whether it spreads its data over {@code shardwire.redis.partitions}
 * @param usageFiles Lua on the class path that measures a partition with each heartbeat
 * @param mintFiles Lua on the class path that runs as part of minting an epoch
 * @param migrationFiles for each earlier format version, the Lua that turns it into the next
 */
public record Keyspace(
        String service,
        int formatVersion,
        boolean isPartitioned,
        List<String> usageFiles,
        List<String> mintFiles,
        Map<Integer, List<String>> migrationFiles) {
    public Keyspace(String service, int formatVersion) {
        this(service, formatVersion, false, List.of(), List.of(), Map.of());
    }

    public Keyspace partitioned() {
        return new Keyspace(service, formatVersion, true, usageFiles, mintFiles, migrationFiles);
    }

    /**
     * Adds Lua that sees the prelude and returns {@code {name, number, ...}}: how much of each limit the partition has
     * used. It runs four times a second, so it only reads counters. {@link Partition} adds the figures up.
     */
    public Keyspace withUsage(String... files) {
        return new Keyspace(service, formatVersion, isPartitioned, List.of(files), mintFiles, migrationFiles);
    }

    /**
     * Adds Lua to the step that mints an epoch. Besides the prelude, in which {@code epoch} is the new one, it sees
     * {@code previous}: the epoch that Redis held, or false if it was empty. It also runs on a full Redis.
     */
    public Keyspace onMint(String... files) {
        return new Keyspace(service, formatVersion, isPartitioned, usageFiles, List.of(files), migrationFiles);
    }

    /**
     * Declares the step from an earlier format version to the one after it: Lua that sees the prelude, or no files if
     * the data can stay as it is. It runs once, in the script that raises the format marker and shuts out the replicas
     * of earlier formats, also on a full Redis. The epoch stays, so cursors hold.
     *
     * <p>Redis serves nobody meanwhile, so a step must be quick. One that fails is not rolled back and is tried again,
     * so it must also be safe to repeat.
     */
    public Keyspace migratingFrom(int earlierVersion, String... files) {
        var steps = new HashMap<>(migrationFiles);
        steps.put(earlierVersion, List.of(files));
        return new Keyspace(service, formatVersion, isPartitioned, usageFiles, mintFiles, Map.copyOf(steps));
    }
}
