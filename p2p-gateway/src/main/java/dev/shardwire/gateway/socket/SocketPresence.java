package dev.shardwire.gateway.socket;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.gateway.access.PeerAccess;
import dev.shardwire.gateway.presence.MemberState;
import dev.shardwire.gateway.presence.Rosters;
import dev.shardwire.gateway.presence.Viewer;
import dev.shardwire.gateway.redis.Role;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.WireSocket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The presence that one socket follows: of the peers that it watches, and in the groups where it has asked for it. */
final class SocketPresence {
    @Component
    record Factory(Rosters rosters, PeerAccess access, GatewaySettings settings) {}

    /** What it costs to tell of one peer, towards the socket's intake. */
    private static final int PEER_BYTES = 400;

    private record Watch(@Nullable List<String> peers) {}

    private record Members(String group, List<MemberState> members) {}

    private record Change(
            @Nullable String group,
            String peer,
            boolean online,
            @Nullable Role role) {}

    private final Factory shared;
    private final PeerSession session;
    private final Map<BusPath, Rosters.View> views = new HashMap<>();

    private Runnable stopWatching = () -> {};

    SocketPresence(Factory shared, PeerSession session) {
        this.shared = shared;
        this.session = session;
    }

    void watch(Request request) {
        List<String> given = request.frame().as(Watch.class).peers;
        if (given == null) {
            throw Refusal.missing("peers");
        }
        int max = shared.settings.maxWatched();
        if (given.size() > max) {
            throw Refusal.tooMany("'peers' holds at most " + max + " peers (shardwire.gateway.max-watched).");
        }
        Rosters.View view = shared.rosters.watch(
                given.stream()
                        .map(peer -> shared.access.peer("peers", peer))
                        .distinct()
                        .toList(),
                new Following(null));
        stopWatching.run();
        stopWatching = view.stop();
        request.holdLaterRequests();
        request.answerWhenDone(view.started());
    }

    /** Completes once the socket has the members. */
    CompletableFuture<?> view(BusPath group, String busId) {
        return completedFuture(busId).thenCompose(id -> {
            Rosters.View view = shared.rosters.view(id, new Following(group.text()));
            views.put(group, view);
            return view.started().whenComplete((started, failure) -> {
                if (failure != null) {
                    stopViewing(group);
                }
            });
        });
    }

    void stopViewing(BusPath group) {
        Optional.ofNullable(views.remove(group)).ifPresent(view -> view.stop().run());
    }

    void close() {
        stopWatching.run();
    }

    /**
     * A socket that missed a change would be wrong for good, so it is closed, and its client starts afresh. The pool is one
     * that others' messages cannot fill.
     */
    private void send(byte[] frame) {
        WireSocket socket = session.peer.socket();
        if (!SocketWriter.writeIfRoom(
                shared.rosters.pool(), session.peer.id(), socket, frame.length, () -> socket.send(frame))) {
            socket.close(CloseReason.SLOW_CONSUMER);
        }
    }

    private final class Following implements Viewer {
        /** Null for the peers that it watches. */
        private final @Nullable String group;

        Following(@Nullable String group) {
            this.group = group;
        }

        @Override
        public String id() {
            return session.peer.id();
        }

        @Override
        public void onMembers(List<MemberState> members) {
            session.sender.takeIn((long) PEER_BYTES * members.size());
            if (group == null) {
                members.forEach(this::onChange);
            } else {
                send(Json.frame("members", new Members(group, members)));
            }
        }

        @Override
        public void onChange(MemberState member) {
            send(Json.frame(
                    "presence", new Change(group, member.id(), member.online(), group == null ? null : member.role())));
        }
    }
}
