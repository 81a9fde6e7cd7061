package dev.shardwire.naming.registry;

import dev.shardwire.naming.protocol.Services;
import java.util.List;

/** A part of the registry with limits and a history of its own, so that no crowd of players can push servers out. */
public enum Room {
    SERVERS,
    PEERS;

    public static final List<Room> ALL = List.of(values());

    public static Room of(String service) {
        return service.equals(Services.P2P_PEER) ? PEERS : SERVERS;
    }
}
