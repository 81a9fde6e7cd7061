package dev.shardwire.bus.simulation;

import dev.shardwire.bus.routing.Route;

/**
 * A simulated message as published, with the route that it keeps whatever happens to the tree.
 *
 * @param serial orders messages that reach a bus at the same instant
 * @param firstDueMicros when the sender's own bus will have carried it
 */
public record Launch(long serial, String topic, double size, Route route, long publishedMicros, long firstDueMicros) {
    private static final int STOP_BYTES = 200;

    /** About what a message takes in memory while in transit. */
    static long weight(Route route, int dataBytes) {
        return dataBytes
                + route.stops().stream()
                        .mapToLong(stop -> STOP_BYTES + stop.path().text().length())
                        .sum();
    }
}
