package dev.shardwire.bus.topology;

import org.jspecify.annotations.Nullable;

/**
 * What is stored of a bus.
 *
 * @param world that of its tree, for good
 * @param rank orders siblings by when they were attached
 * @param bandwidth size units a second, or {@link #UNLIMITED}
 */
public record BusState(
        String id, String world, String name, @Nullable String parentId, long rank, double bandwidth) {
    public static final String DEFAULT_WORLD = "default";
    public static final double UNLIMITED = Double.POSITIVE_INFINITY;

    /** About 30 years, which keeps sums along a route far from overflowing. */
    private static final double LONGEST_MICROS = 1e15;

    /** How long the bus takes to carry a simulated message. */
    public long carryMicros(double size) {
        return (long) Math.ceil(Math.min(LONGEST_MICROS, size * 1e6 / bandwidth));
    }
}
