package dev.shardwire.bus.relay;

import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.Grant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a call or a transient message goes, by one router's trees.
 *
 * @param withinId empty if it has no {@code within}
 */
public record Target(Relay relay, Bus sender, String withinId, Envelope envelope) {
    /** Whether its world turns this transient message into simulated data. */
    public boolean simulates(Publish publish) {
        return publish.sizeOn(sender, relay.forest()) > 0;
    }

    static Target find(Relay relay, Forest forest, Publish.Address address, Grant grant) {
        Bus sender = forest.require(address.bus(), grant);
        BusRef within = address.within();
        Bus top = within == null ? null : Route.top(sender, within, forest, grant);
        return new Target(relay, sender, top == null ? "" : top.id(), envelope(sender, top, address.topic()));
    }

    /** Follows another router's target through these trees, which may be newer. Null if its bus is gone. */
    static @Nullable Envelope envelope(Forest forest, String senderId, String withinId, String topic) {
        Bus sender = forest.withId(senderId);
        if (sender == null) {
            return null;
        }
        if (withinId.isEmpty()) {
            return envelope(sender, null, topic);
        }
        Bus within = forest.withId(withinId);
        boolean isStillAbove = within != null && within.path().isPrefixOf(sender.path());
        return envelope(sender, isStillAbove ? within : sender, topic);
    }

    private static Envelope envelope(Bus sender, @Nullable Bus within, String topic) {
        if (topic.equals(Topics.REQUEST)) {
            // A player may call only this bus, so a server on one below it must not get the call.
            return new Envelope(topic, sender.path(), 0, new Audience.Buses(List.of(sender.path())));
        }
        Bus top = within != null ? within : Route.defaultTop(sender, topic);
        return new Envelope(topic, sender.path(), 0, new Audience.Subtree(top.path()));
    }
}
