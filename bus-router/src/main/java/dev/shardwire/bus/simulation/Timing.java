package dev.shardwire.bus.simulation;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Forest;
import java.util.List;

/** How long buses take to carry a message. */
public final class Timing {
    /** About 30 years, which keeps sums along a route far from overflowing. */
    private static final double LONGEST_MICROS = 1e15;

    private Timing() {}

    /** When a message reaches each stop of its route, counted from its publish, if no bus is busy. */
    public static long[] onIdleBuses(Route route, double size, Forest forest) {
        List<Route.Stop> stops = route.stops();
        long[] micros = new long[stops.size()];
        for (int i = 0; i < micros.length; i++) {
            Route.Stop stop = stops.get(i);
            micros[i] = micros[stop.from()] + carryMicros(size, requireNonNull(forest.withId(stop.busId())));
        }
        return micros;
    }

    static long carryMicros(double size, Bus bus) {
        return (long)
                Math.ceil(Math.min(LONGEST_MICROS, size * 1e6 / bus.state().bandwidth()));
    }
}
