package dev.shardwire.naming.protocol;

import java.util.Set;

/** The services that Shardwire itself registers. */
public final class Services {
    public static final String BUS_ROUTER = "bus-router";
    public static final String P2P_GATEWAY = "p2p-gateway";

    /** One entry for each connected player, so it is watched only by those who name it. */
    public static final String P2P_PEER = "p2p-peer";

    public static final Set<String> OWN = Set.of(BUS_ROUTER, P2P_GATEWAY, P2P_PEER);

    private Services() {}
}
