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
 * @param originMicros of its world's clock, on which all its times are
 * @param first its wait on the sender's own bus
 */
public record SimulatedPublish(
        Attributes attributes,
        String owner,
        String world,
        long originMicros,
        Chance chance,
        long serial,
        String topic,
        double size,
        Route route,
        long publishedMicros,
        Step first) {
    private static final int STOP_BYTES = 200;

    /** A reading of its world's clock as users see it. */
    public long shown(long micros) {
        return micros - originMicros;
    }

    /** About what a route over these buses takes in memory while in transit. */
    static long weight(Stream<BusPath> buses) {
        return buses.mapToLong(path -> STOP_BYTES + path.text().length()).sum();
    }
}
