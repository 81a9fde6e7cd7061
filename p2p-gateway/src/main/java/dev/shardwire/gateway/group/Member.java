package dev.shardwire.gateway.group;

import dev.shardwire.gateway.delivery.Outgoing;
import dev.shardwire.gateway.redis.Role;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;

/** A socket in groups. Each group is named by the path under which it was joined. Called on the state loop. */
public interface Member {
    boolean mayJoin(BusPath bus);

    /** False if it could not take the message. */
    boolean onGroupMessage(Outgoing message, boolean isHistory);

    /** @param skipped how many earlier ones of its slot did not reach this gateway */
    void onTransient(BusPath group, Outgoing message, long skipped);

    /** Messages of the group may have been missed. */
    void onGap(BusPath group);

    /** The group's bus now has the path {@code bus}. */
    void onGroupMoved(BusPath group, BusPath bus);

    /** A server has put it in the group, or changed its role. */
    void onAssigned(BusPath group, Role role);

    /** A server has taken it out of the group. */
    void onUnassigned(BusPath group);

    /** The group's bus was deleted, or has left the member's claim. */
    void onGroupEnded(BusPath group, Refusal reason);

    /** It is no longer in the group, for whatever reason. */
    void onOut(BusPath group);

    /** Reading a history has cost the gateway so much. */
    void onHistoryRead(long bytes);
}
