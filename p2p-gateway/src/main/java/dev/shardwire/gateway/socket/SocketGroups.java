package dev.shardwire.gateway.socket;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.gateway.access.PeerAccess;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Outgoing;
import dev.shardwire.gateway.delivery.Rights;
import dev.shardwire.gateway.group.Assignments;
import dev.shardwire.gateway.group.GroupAccess;
import dev.shardwire.gateway.group.Member;
import dev.shardwire.gateway.group.Membership;
import dev.shardwire.gateway.redis.Role;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.socket.ClientSocket;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** One socket's {@code join} and {@code leave}, what it is told of its groups, and whether it may reach one. */
final class SocketGroups implements Member {
    @Component
    record Factory(PeerAccess access, GroupAccess groupAccess, Membership.Factory memberships, StateLoop loop) {}

    /** As many as the router retains of a topic. */
    static final int MAX_HISTORY = 1_000;

    private static final long JOINS_PATIENCE_MILLIS = 2_000;

    private record Join(@Nullable String bus, @Nullable Boolean presence, int last) {}

    private record Leave(@Nullable String bus) {}

    private record Assigned(String group, Role role) {}

    final Membership membership;

    private final Factory shared;
    private final PeerSession session;
    private final ConnectedPeer peer;

    private int joinsDue;

    SocketGroups(Factory shared, PeerSession session) {
        this.shared = shared;
        this.session = session;
        peer = session.peer;
        membership = shared.memberships.of(peer.id(), this);
    }

    /** Enters the groups that the peer has roles in, once the joins that its handshake announced are over. */
    void enter(Map<String, Role> roles) {
        Assignments assignments = membership.assignments();
        joinsDue = peer.joins();
        if (joinsDue > 0) {
            assignments.pause();
            shared.loop.eventLoop().schedule(assignments::resume, JOINS_PATIENCE_MILLIS, MILLISECONDS);
        }
        assignments.whenAllEntered(() -> peer.socket().send(Json.frame("joined-end", Map.of())));
        assignments.replace(roles);
    }

    void join(Request request) {
        request.holdLaterRequests();
        request.answerWhenDone(
                completedFuture(request).thenCompose(this::carryOut).whenComplete((done, failure) -> {
                    if (joinsDue > 0 && --joinsDue == 0) {
                        membership.assignments().resume();
                    }
                }));
    }

    private CompletableFuture<?> carryOut(Request request) {
        Join join = request.frame().as(Join.class);
        BusPath path = shared.access.group("bus", join.bus);
        if (join.last < 0 || join.last > MAX_HISTORY) {
            throw Refusal.badRequest("'last' is how many earlier messages to get, from 0 to " + MAX_HISTORY + ".");
        }
        // A history is paid for afterwards, by slowing the socket, which a new one would escape.
        if (join.last > 0 && session.sender.isOverdrawn()) {
            throw Refusal.tooMany("This peer has lately asked for too much history. Join again shortly.");
        }
        boolean wasIn = membership.isIn(path);
        CompletableFuture<String> joined =
                membership.join(path, join.last, () -> PeerAccess.outsideClaim(request.caller(), "bus", path));
        return joined.thenCompose(busId -> {
                    session.entry.setGroups(membership.busIdsByClaim());
                    if (join.presence != null) {
                        session.presence.stopViewing(path);
                    }
                    return !Boolean.TRUE.equals(join.presence) || !membership.isIn(path)
                            ? completedFuture(null)
                            : session.presence.view(path, busId).whenComplete((started, failure) -> {
                                if (failure != null
                                        && !wasIn
                                        && !membership.assignments().roles().containsKey(busId)) {
                                    membership.leave(path);
                                }
                            });
                })
                .thenCompose(done -> session.entry.whenUpdated());
    }

    void leave(Request request) {
        membership.leave(shared.access.group("bus", request.frame().as(Leave.class).bus));
        request.ok();
    }

    /** Goes on with the sender's rights, or refuses. The socket's later requests wait for that, and so keep their order. */
    void whenAllowed(Envelope envelope, GroupAccess.Use use, Consumer<Rights> allowed, Consumer<Throwable> refused) {
        ClientSocket client = peer.client();
        CompletableFuture<Rights> rights = shared.groupAccess.allow(
                client.caller(), envelope, use, membership.assignments().roles(), membership::idOf);
        boolean waits = !rights.isDone();
        if (waits) {
            client.hold();
        }
        rights.thenAccept(allowed).whenComplete((done, failure) -> {
            if (failure != null) {
                refused.accept(Futures.causeOf(failure));
            }
            if (waits) {
                client.release();
            }
        });
    }

    @Override
    public boolean mayJoin(BusPath bus) {
        return shared.access.covers(peer.client().caller(), bus);
    }

    @Override
    public boolean onGroupMessage(Outgoing message, boolean isHistory) {
        return session.receiver.deliverFromGroup(message, isHistory);
    }

    @Override
    public void onTransient(BusPath group, Outgoing message, long skipped) {
        session.receiver.deliverTransient(group, message, skipped);
    }

    @Override
    public void onGap(BusPath group) {
        peer.socket().send(Json.frame("gap", Map.of("group", group.text())));
    }

    @Override
    public void onGroupMoved(BusPath group, BusPath bus) {
        peer.socket().send(Json.frame("moved", Map.of("group", group.text(), "bus", bus.text())));
    }

    @Override
    public void onAssigned(BusPath group, Role role) {
        peer.socket().send(Json.frame("joined", new Assigned(group.text(), role)));
    }

    @Override
    public void onUnassigned(BusPath group) {
        peer.socket().send(Json.frame("left", Map.of("group", group.text())));
    }

    @Override
    public void onGroupEnded(BusPath group, Refusal reason) {
        peer.client().sendError(reason, Map.of("group", group.text()));
    }

    @Override
    public void onOut(BusPath group) {
        session.receiver.forgetTransients(group);
        session.presence.stopViewing(group);
        session.entry.setGroups(membership.busIdsByClaim());
    }

    @Override
    public void onHistoryRead(long bytes) {
        session.sender.takeIn(bytes);
    }
}
