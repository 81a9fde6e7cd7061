package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.gateway.routing.Login;
import dev.shardwire.server.web.socket.ClientSocket;
import dev.shardwire.wire.socket.WireSocket;

/**
 * A socket, and what its handshake said.
 *
 * @param isIgnoring whether it will send an ignore list, before which it must not be seen online
 * @param joins how many groups it will ask to join, for which the groups that it has roles in wait
 */
record ConnectedPeer(
        String id, ThrottleMode throttle, Login login, boolean isIgnoring, int joins, ClientSocket client) {
    WireSocket socket() {
        return client.socket();
    }
}
