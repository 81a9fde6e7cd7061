package dev.shardwire.bus.topology;

import org.jspecify.annotations.Nullable;

/**
 * What is stored of a bus.
 *
 * @param world that of its tree, for good
 * @param rank orders siblings by when they were attached
 */
public record BusState(
        String id, String world, String name, @Nullable String parentId, long rank, LinkSettings link) {
    public static final String DEFAULT_WORLD = "default";
}
