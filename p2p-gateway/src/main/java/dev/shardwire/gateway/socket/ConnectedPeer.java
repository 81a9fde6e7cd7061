package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.gateway.routing.Login;
import dev.shardwire.server.web.socket.ClientSocket;
import dev.shardwire.wire.socket.WireSocket;

/** A socket, and what its handshake said. */
record ConnectedPeer(String id, ThrottleMode throttle, Login login, ClientSocket client) {
    WireSocket socket() {
        return client.socket();
    }
}
