package dev.shardwire.bus.routing;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.List;

/** The buses that a message visits, in the order in which the two rebroadcast rules pass it on. */
public record Route(List<Stop> stops) {
    /** @param from the index of the stop that passes the message here; the sender's is 0, its own */
    public record Stop(String busId, BusPath path, int from) {}

    /** Runs the rules from {@code sender}, climbing no higher than {@code top}. */
    public static Route of(Bus sender, Bus top) {
        List<Stop> stops = new ArrayList<>();
        visit(sender, 0, sender.path(), top, stops);
        return new Route(stops);
    }

    /**
     * The highest bus that a message climbs to. Rule 1 takes it there and rule 2 takes it down every other
     * branch, so its route is exactly the subtree of this bus.
     */
    public static Bus top(Bus sender, BusRef within, Forest forest, Grant grant) {
        Bus top = forest.require(within, grant.orAbove(sender.path()));
        sender.requireWorldOf(top);
        if (!top.path().isPrefixOf(sender.path())) {
            throw Refusal.badRequest("'within' must be " + sender.path() + " or one of its ancestors.");
        }
        return top;
    }

    /** The top for a publish without {@code within}. */
    public static Bus defaultTop(Bus sender, String topic) {
        return climbsToRoot(topic) ? sender.root() : sender;
    }

    /** A message to one group is none of its sibling's business. */
    public static boolean climbsToRoot(String topic) {
        return !topic.equals(Topics.GROUP);
    }

    private static void visit(Bus bus, int from, BusPath sender, Bus top, List<Stop> stops) {
        int here = stops.size();
        stops.add(new Stop(bus.id(), bus.path(), from));
        for (Bus child : bus.children()) {
            // Rule 2. A child on the sender's path handed the message up; sending it back would repeat it.
            if (!child.path().isPrefixOf(sender)) {
                visit(child, here, sender, top, stops);
            }
        }
        // Rule 1. A bus off the sender's path got the message from its parent.
        Bus parent = bus.parent();
        if (parent != null && !bus.equals(top) && bus.path().isPrefixOf(sender)) {
            visit(parent, here, sender, top, stops);
        }
    }

    /** When a message reaches each stop, counted from its publish, if no bus is busy and none adds jitter. */
    public long[] arrivalMicros(double size, Forest forest) {
        long[] micros = new long[stops.size()];
        for (int i = 0; size > 0 && i < micros.length; i++) {
            LinkSettings link =
                    requireNonNull(forest.withId(stops.get(i).busId)).state().link();
            micros[i] = micros[stops.get(i).from] + link.carryMicros(size) + link.latencyMicros();
        }
        return micros;
    }

    public Stop sender() {
        return stops.get(0);
    }

    /** The stop that passes the message to this one. */
    public Stop before(int stop) {
        return stops.get(stops.get(stop).from());
    }
}
