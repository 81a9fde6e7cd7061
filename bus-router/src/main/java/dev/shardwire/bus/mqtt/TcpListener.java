package dev.shardwire.bus.mqtt;

import static java.util.Objects.requireNonNull;

import dev.shardwire.server.web.access.BindAddress;
import dev.shardwire.server.web.request.Accepting;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.stereotype.Component;
import reactor.netty.ChannelBindException;
import reactor.netty.DisposableServer;
import reactor.netty.tcp.TcpServer;

/** Takes MQTT over TCP, on the web server's address and event loops. */
@Component
final class TcpListener implements SmartLifecycle {
    private static final Logger log = LoggerFactory.getLogger(TcpListener.class);

    private final Connections connections;
    private final Accepting accepting;
    private final BindAddress bind;
    private final ReactorResourceFactory loops;
    private @Nullable DisposableServer server;

    TcpListener(Connections connections, Accepting accepting, BindAddress bind, ReactorResourceFactory loops) {
        this.connections = connections;
        this.accepting = accepting;
        this.bind = bind;
        this.loops = loops;
    }

    @Override
    public void start() {
        Integer port = connections.settings().port();
        if (port == null) {
            return;
        }
        try {
            server = TcpServer.create()
                    .runOn(loops.getLoopResources())
                    .bindAddress(() -> new InetSocketAddress(bind.address(), port))
                    .doOnBound(bound -> bound.channel().pipeline().addFirst(accepting))
                    .doOnConnection(connection -> connections.open(connection.channel(), /* isWebSocket= */ false))
                    .bindNow();
        } catch (ChannelBindException taken) {
            throw new InvalidConfigurationPropertyValueException(
                    "shardwire.mqtt.port",
                    port,
                    "The port cannot be opened. Stop what listens there, or choose another.");
        }
        log.info("MQTT listens on port {}", port);
    }

    @Override
    public void stop() {
        requireNonNull(server).channel().close();
        server = null;
    }

    @Override
    public boolean isRunning() {
        return server != null;
    }

    /** With the web server, and so it stops after the connections have been drained. */
    @Override
    public int getPhase() {
        return WebServerApplicationContext.START_STOP_LIFECYCLE_PHASE;
    }
}
