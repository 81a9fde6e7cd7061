package dev.shardwire.bus.topology;

import org.jspecify.annotations.Nullable;

/**
 * What is stored of a bus.
 *
 * @param rank orders siblings by when they were attached
 * @param bandwidth size units a second, or {@link #UNLIMITED}
 */
public record BusState(String id, String name, @Nullable String parentId, long rank, double bandwidth) {
    public static final double UNLIMITED = Double.POSITIVE_INFINITY;
}
