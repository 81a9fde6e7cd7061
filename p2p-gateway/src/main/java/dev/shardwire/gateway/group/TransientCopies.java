package dev.shardwire.gateway.group;

import dev.shardwire.wire.BusPath;
import java.util.HashMap;
import java.util.Map;

/**
 * Lets one copy pass of a transient message that a socket gets through several groups. Such a message has no id, so all
 * those to one bus are taken through one of the groups, for as long as that keeps bringing them.
 */
final class TransientCopies {
    /** The copies of one message come in a row, so after this long the group must have moved from under the bus. */
    static final long PATIENCE_NANOS = 1_000_000_000;

    private static final int MAX_BUSES = 256;

    private static final class Route {
        BusPath group;
        long usedAtNanos;

        Route(BusPath group) {
            this.group = group;
        }
    }

    private final Map<BusPath, Route> byBus = new HashMap<>();

    /** @param sentTo the bus that the message was sent to, which is the group's or one above it */
    boolean passes(BusPath sentTo, BusPath group, long nowNanos) {
        if (byBus.size() >= MAX_BUSES) {
            byBus.values().removeIf(route -> nowNanos - route.usedAtNanos > PATIENCE_NANOS);
        }
        Route route = byBus.computeIfAbsent(sentTo, first -> new Route(group));
        if (!route.group.equals(group) && nowNanos - route.usedAtNanos <= PATIENCE_NANOS) {
            return false;
        }
        route.group = group;
        route.usedAtNanos = nowNanos;
        return true;
    }

    void forget(BusPath group) {
        byBus.values().removeIf(route -> route.group.equals(group));
    }
}
