package dev.shardwire.gateway.delivery;

import java.util.function.Consumer;

/** A socket here, another gateway, the inboxes or the groups. It keeps the order of one target's parcels. */
public interface Destination {
    /** Calls {@code outcome} exactly once, now or later, on the gateway's thread. */
    void deliver(Parcel parcel, Consumer<Outcome> outcome);
}
