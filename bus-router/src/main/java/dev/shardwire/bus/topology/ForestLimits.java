package dev.shardwire.bus.topology;

import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.function.ToLongFunction;

/** Holds one edit to the limits on trees, which count all partitions together. Each method refuses what would pass one. */
final class ForestLimits {
    /** Every bus holds its whole path, so deep trees of long names could outgrow a replica well below the cap on buses. */
    private static final long MAX_PATH_CHARS = 25_000_000;

    private final Forest forest;
    private final OtherPartitions others;
    private final int maxDepth;
    private final int maxBuses;
    private int reservedBuses;
    private long reservedChars;

    ForestLimits(Forest forest, OtherPartitions others, int maxDepth, int maxBuses) {
        this.forest = forest;
        this.others = others;
        this.maxDepth = maxDepth;
        this.maxBuses = maxBuses;
    }

    void requireDepth(int depth) {
        if (depth > maxDepth) {
            throw Refusal.badRequest("The path would be " + depth + " buses deep, over the limit of " + maxDepth + ".");
        }
    }

    void reserve(List<BusPath> newPaths) {
        if (inAllPartitions(Forest::size) + reservedBuses + newPaths.size() > maxBuses) {
            throw Refusal.tooMany("The limit is " + maxBuses + " buses (shardwire.bus.max-buses). Delete some first.");
        }
        long chars = newPaths.stream().mapToLong(path -> path.text().length()).sum();
        requireRoomForChars(chars);
        reservedBuses += newPaths.size();
        reservedChars += chars;
    }

    void requireRoomForChars(long more) {
        if (inAllPartitions(Forest::pathChars) + reservedChars + more > MAX_PATH_CHARS) {
            throw Refusal.tooMany("All paths together may have " + MAX_PATH_CHARS
                    + " characters. Use shorter names or flatter trees.");
        }
    }

    private long inAllPartitions(ToLongFunction<Forest> measure) {
        return measure.applyAsLong(forest)
                + others.forests().stream().mapToLong(measure).sum();
    }
}
