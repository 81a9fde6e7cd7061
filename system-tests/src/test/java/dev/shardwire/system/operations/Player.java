package dev.shardwire.system.operations;

import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** A peer on an object socket, which moves to the next gateway when it loses one, and resumes by its cursor. */
final class Player implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final List<Service> gateways;
    private final String token;
    private int turn;
    private String resumption = "";
    private volatile TestSocket socket;

    Player(Suite suite, String id, int firstGateway) {
        gateways = suite.replicas(Jar.GATEWAY);
        token = suite.tokens().mint(id, "peer");
        turn = firstGateway;
        socket = open();
        socket.await("ready");
    }

    /** Hands on what has arrived, and reconnects if that was the socket's last. */
    void read(Consumer<JsonNode> handler) {
        boolean wasOpen = socket.isOpen();
        for (JsonNode frame : socket.drain()) {
            if (frame.has("cursor")) {
                resumption = "&after=" + frame.path("cursor").asString();
            }
            handler.accept(frame);
        }
        if (!wasOpen) {
            reconnect();
        }
    }

    /** The frame that answers this one, or empty if the socket was lost first. */
    Optional<JsonNode> request(Map<String, ?> frame) {
        try {
            return Optional.of(socket.request(frame));
        } catch (UncheckedIOException lost) {
            socket.abort();
        } catch (AssertionError unanswered) {
            if (socket.isOpen()) {
                throw unanswered;
            }
        }
        reconnect();
        return Optional.empty();
    }

    @Override
    public void close() {
        socket.abort();
    }

    private void reconnect() {
        try {
            socket = open();
            socket.poll("ready", PATIENCE);
        } catch (UncheckedIOException away) {
            // The next call tries the next gateway.
        } catch (TestSocket.Refused refused) {
            refused.reply().expect(503);
        }
    }

    private TestSocket open() {
        return gateways.get(turn++ % gateways.size()).http().token(token).socket("/v1/ws?listen=*" + resumption);
    }
}
