package dev.shardwire.bus.routing;

import dev.shardwire.wire.BusPath;
import java.util.List;

/** The buses that hand a message to their subscribers, by the paths they had when it was logged. */
public sealed interface Audience {
    /** A whole route at once: real data. */
    record Subtree(BusPath top) implements Audience {}

    /** Just these buses: a step of simulated data, or a notice to its sender. */
    record Buses(List<BusPath> paths) implements Audience {}
}
