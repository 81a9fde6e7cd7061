package dev.shardwire.bus.mqtt;

import dev.shardwire.server.web.socket.Sockets;
import java.util.List;
import java.util.Map;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.handler.SimpleUrlHandlerMapping;
import org.springframework.web.server.WebHandler;

/** Takes MQTT over a WebSocket. It is no controller, since its caller is known only from the CONNECT. */
@Configuration(proxyBeanMethods = false)
class WebSocketListener {
    @Bean
    HandlerMapping mqttSocket(Sockets sockets, Connections connections) {
        WebHandler handler = exchange -> sockets.acceptOther(
                exchange,
                List.of("mqtt", "mqttv3.1"),
                connection -> connections.open(connection.channel(), /* isWebSocket= */ true));
        // Before the consoles' files, which would take any path.
        return new SimpleUrlHandlerMapping(Map.of("/mqtt", handler), 1);
    }
}
