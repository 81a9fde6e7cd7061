package dev.shardwire.server.redis;

import java.util.List;

/**
 * Where a service keeps its data. Its keys share a hash tag.
 *
 * @param service the service's short name
 * @param formatVersion the layout that this release reads and writes
 * @param mintFiles Lua on the class path that runs as part of minting an epoch
 */
public record Keyspace(String service, int formatVersion, List<String> mintFiles) {
    public Keyspace(String service, int formatVersion) {
        this(service, formatVersion, List.of());
    }

    /**
     * Adds Lua to the step that mints an epoch. Besides the prelude, in which {@code epoch} is the new one, it sees
     * {@code previous}: the epoch that Redis held, or false if it was empty. It also runs on a full Redis.
     */
    public Keyspace onMint(String... files) {
        return new Keyspace(service, formatVersion, List.of(files));
    }

    /** The key that a script gets from {@code key(name)}. */
    public String key(String name) {
        return "shardwire:{" + service + "}:v" + formatVersion + ":" + name;
    }

    /** Holds the format version. It has none in its name, so that every release finds it. */
    public String formatKey() {
        return "shardwire:{" + service + "}:format";
    }
}
