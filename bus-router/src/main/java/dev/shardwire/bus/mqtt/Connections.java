package dev.shardwire.bus.mqtt;

import dev.shardwire.bus.mqtt.client.Context;
import dev.shardwire.bus.mqtt.packet.MqttSocket;
import dev.shardwire.bus.mqtt.session.SessionStores;
import dev.shardwire.server.web.replica.Draining;
import dev.shardwire.server.web.replica.LimitSettings;
import dev.shardwire.server.web.request.Uploads;
import dev.shardwire.server.web.socket.Sockets;
import io.netty.channel.Channel;
import org.springframework.stereotype.Component;

/** Begins MQTT on new channels, and holds what all connections share. */
@Component
record Connections(
        Authenticator authenticator,
        SessionStores stores,
        Context.Shared clients,
        Sockets sockets,
        Uploads uploads,
        Draining draining,
        MqttSettings settings,
        LimitSettings limits,
        MqttMeters meters) {
    /** Call it on the channel's event loop. */
    void open(Channel channel, boolean isWebSocket) {
        if (channel.isActive()) {
            new MqttSocket(channel, isWebSocket, clients.limits(), uploads, socket -> new Connection(this, socket));
        }
    }
}
