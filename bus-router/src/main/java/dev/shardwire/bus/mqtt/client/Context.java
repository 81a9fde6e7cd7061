package dev.shardwire.bus.mqtt.client;

import dev.shardwire.bus.delivery.Identity;
import dev.shardwire.bus.mqtt.packet.Dialect;
import dev.shardwire.bus.mqtt.packet.MqttRefusal;
import dev.shardwire.bus.mqtt.packet.OutgoingEncoder;
import dev.shardwire.bus.mqtt.packet.Packets;
import dev.shardwire.bus.mqtt.session.Sender;
import dev.shardwire.bus.mqtt.session.StoredSession;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.relay.Relay;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.server.web.access.Scopes;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the parts of one client have in common.
 *
 * @param queueId of its session's private queue; null unless the session is persistent
 * @param end ends the connection, and tells the client of this failure
 */
public record Context(
        Shared shared,
        Replica replica,
        Caller caller,
        Grant grant,
        StoredSession session,
        @Nullable String queueId,
        Sender sender,
        Dialect dialect,
        Packets packets,
        Output output,
        Consumer<Throwable> end) {
    /**
     * What all clients have in common.
     *
     * @param refusals counts a failure, and says it in MQTT's terms
     */
    public record Shared(
            StateLoop loop,
            OutgoingEncoder encoder,
            Relay.Common relays,
            Limits limits,
            Drops drops,
            Function<Throwable, MqttRefusal> refusals) {}

    boolean isPersistent() {
        return queueId != null;
    }

    Identity identity() {
        return Identity.mqtt(caller.subject(), session.name().clientId());
    }

    boolean mayPublish() {
        return caller.has(Scopes.BUS_PUBLISH) || caller.has(Scopes.SERVICE);
    }

    /** On Redis's clock. */
    long nowMillis() {
        return replica.redis().nowMicros() / 1000;
    }

    /** For work that goes on after a wait, and must start nothing for a connection that has ended meanwhile. */
    void requireOpen() {
        if (output.isClosed()) {
            throw Refusal.unavailable("The connection has closed.");
        }
    }

    /** @throws Refusal if the bus is gone, or the connection is */
    Bus bus() {
        requireOpen();
        Bus bus = replica.state().forest().withId(session.name().busId());
        if (bus == null) {
            throw new Refusal(410, "bus-gone", "The bus no longer exists.");
        }
        return bus;
    }

    /** Goes on after a write to the session. Without it the session and the client would disagree, so a failure ends the connection. */
    void after(CompletableFuture<?> write, Runnable next) {
        write.whenComplete((done, failure) -> {
            if (failure == null) {
                next.run();
            } else {
                end.accept(failure);
            }
        });
    }

    /** A takeover also ends a session's queue, and the client must hear that it was one. */
    void endUnlessTakenOver(Throwable why) {
        session.catchUp().whenComplete((done, failure) -> end.accept(why));
    }
}
