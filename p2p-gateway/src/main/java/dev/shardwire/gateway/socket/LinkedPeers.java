package dev.shardwire.gateway.socket;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.gateway.access.PeerAccess;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.delivery.Outgoing;
import dev.shardwire.gateway.delivery.Pools;
import dev.shardwire.gateway.delivery.StampClock;
import dev.shardwire.gateway.link.LinkedSocket;
import dev.shardwire.gateway.link.PeerSocket;
import dev.shardwire.gateway.routing.PeerSockets;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.server.web.socket.ClientSocket;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.server.web.socket.ServiceClock;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Carries out, for a socket on this gateway, the requests that another gateway's {@link LinkedSocket} makes. */
@Component
record LinkedPeers(PeerSockets sockets, PeerAccess access, Limits limits, StampClock clock, Pools pools) {
    /** A call's longest timeout, and room for the gateways' clocks to differ. */
    private static final long MAX_WAIT_MILLIS = 61_000;

    void call(Request request, ClientSocket link) {
        var call = request.frame().as(LinkedSocket.Call.class);
        String sender = access.peer("sender", call.sender());
        Structure structure = structureOf(call.prefix(), call.data());
        long leftMs = Math.min(MAX_WAIT_MILLIS, call.deadline() / 1000 - clock.nowMicros() / 1000);
        SocketCalls.answer(
                request,
                socketOf(call.target()).call(sender, structure, ServiceClock.nowMs() + leftMs),
                (bytes, write) -> SocketWriter.writeIfRoom(pools.forwarding(), sender, link.socket(), bytes, write));
    }

    void passTransient(Request request) {
        var sent = request.frame().as(LinkedSocket.Transient.class);
        var message = new Outgoing(
                null,
                access.peer("sender", sent.sender()),
                structureOf(sent.prefix(), sent.data()),
                requireNonNullElse(sent.priority(), Priority.BULK),
                null,
                sent.replaces() == null ? null : limits.name("replaces", sent.replaces()));
        request.answerWhenDone(socketOf(sent.target()).passTransient(message));
    }

    void kick(Request request) {
        var kick = request.frame().as(LinkedSocket.Kick.class);
        request.answerWhenDone(socketOf(kick.target()).kick(requireNonNullElse(kick.reason(), "")));
    }

    void refresh(Request request) {
        var refresh = request.frame().as(LinkedSocket.Refresh.class);
        request.answerWhenDone(socketOf(refresh.target()).refresh(refresh.left()));
    }

    void ignores(Request request) {
        var asked = request.frame().as(LinkedSocket.Ignores.class);
        socketOf(asked.target())
                .ignores(access.peer("sender", asked.sender()))
                .thenAccept(ignores -> request.ok(Map.of("ignores", ignores)));
    }

    private PeerSocket socketOf(@Nullable String target) {
        return sockets.here(access.peer("target", target));
    }

    private Structure structureOf(@Nullable String prefix, @Nullable RawJson data) {
        if (data == null) {
            throw Refusal.missing("data");
        }
        return new Structure(Structure.prefixOf(prefix, limits), data);
    }
}
