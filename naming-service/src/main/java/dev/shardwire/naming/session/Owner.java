package dev.shardwire.naming.session;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Overridden;

/** The client at the other end of a socket, as the owner of entries. */
public interface Owner {
    void superseded(InstanceId id);

    void vacant(InstanceId id);

    /** An operator has drained one of its entries, or that has ended. */
    void overridden(InstanceId id, Overridden news);

    /** A later attempt of its session has taken over, so this socket must close. */
    void replaced();
}
