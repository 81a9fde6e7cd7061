package dev.shardwire.gateway.group;

import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;

/** A socket that joins groups. Called on the state loop. */
public interface Member {
    boolean mayJoin(BusPath bus);

    /** False if it could not take the message. */
    boolean onGroupMessage(GroupMessage message);

    /** Messages of the group that it joined under this path may have been missed. */
    void onGap(BusPath bus);

    /** The bus that it joined under the path {@code group} now has the path {@code bus}. */
    void onGroupMoved(BusPath group, BusPath bus);

    /** It is no longer in the group, as when the bus was deleted. */
    void onGroupEnded(BusPath bus, Refusal reason);
}
