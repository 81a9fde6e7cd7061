package dev.shardwire.bus.relay;

import java.util.HashMap;
import java.util.Map;

/** Shares out a router's responders in one partition. An owner gets more only while it has fewer than are still free. */
final class ResponderQuota {
    /** They go to a router that joins in one piece, which must fit into Redis's buffer for it. */
    private static final int TOTAL = 20_000;

    /** Only for owners that have fewer than {@link #FEW}. */
    private static final int RESERVE = TOTAL / 10;

    private static final int FEW = 10;

    /** One with a longer pattern, as MQTT allows, counts as several. */
    private static final int CHARS_EACH = 256;

    private final Map<Object, Integer> byOwner = new HashMap<>();
    private int taken;

    boolean tryTake(Object owner, String pattern) {
        int held = byOwner.getOrDefault(owner, 0);
        boolean hasRoom = held < FEW ? taken < TOTAL : held < TOTAL - RESERVE - taken;
        if (hasRoom) {
            byOwner.put(owner, held + weightOf(pattern));
            taken += weightOf(pattern);
        }
        return hasRoom;
    }

    void giveBack(Object owner, String pattern) {
        int weight = weightOf(pattern);
        byOwner.computeIfPresent(owner, (same, held) -> held == weight ? null : held - weight);
        taken -= weight;
    }

    private static int weightOf(String pattern) {
        return 1 + pattern.length() / CHARS_EACH;
    }
}
