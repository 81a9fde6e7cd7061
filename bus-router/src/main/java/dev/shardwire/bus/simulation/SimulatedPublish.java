package dev.shardwire.bus.simulation;

import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Route;
import dev.shardwire.wire.BusPath;
import java.util.stream.Stream;

/**
 * A simulated message as published, with the route that it keeps whatever happens to the tree.
 *
 * @param owner whose share of the messages in transit it counts against
 * @param serial orders messages that reach a bus at the same instant
 * @param firstDueMicros when the sender's own bus will have carried it
 */
public record SimulatedPublish(
        Attributes attributes,
        String owner,
        long serial,
        String topic,
        double size,
        Route route,
        long publishedMicros,
        long firstDueMicros) {
    private static final int STOP_BYTES = 200;

    /** About what a route over these buses takes in memory while in transit. */
    static long weight(Stream<BusPath> buses) {
        return buses.mapToLong(path -> STOP_BYTES + path.text().length()).sum();
    }
}
