package dev.shardwire.gateway.socket;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.shardwire.gateway.call.Calls;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Outgoing;
import dev.shardwire.gateway.link.PeerSocket;
import dev.shardwire.gateway.redis.Ban;
import dev.shardwire.gateway.redis.Standing;
import dev.shardwire.gateway.redis.Standings;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.server.web.socket.SocketEndpoint;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.socket.CloseReason;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** What object and packet sockets share. It runs on the state loop. */
abstract class PeerSession implements SocketEndpoint, PeerSocket {

    // What these cost towards the intake. Every gateway hears of them, and all who watch the peer ask about a new list.
    private static final int GROUP_CHANGE_BYTES = 16 * 1024;
    private static final int IGNORE_BYTES = 512 * 1024;

    @Component
    record Parts(
            SocketEntry.Factory entries,
            SocketSender.Factory senders,
            SocketReceiver.Factory receivers,
            SocketGroups.Factory groups,
            SocketPresence.Factory presence,
            Standings standings,
            MeterRegistry meters) {
        Parts {
            // Prometheus sees no increase in a series that is born at 1.
            Stream.of(CloseReason.KICKED, CloseReason.BANNED).forEach(reason -> removals(meters, reason));
        }
    }

    /** @param joining whether {@code joined} frames follow, and then {@code joined-end} */
    private record Ready(
            String peer,
            boolean hosted,
            @Nullable String cursor,
            @Nullable Boolean joining) {}

    final ConnectedPeer peer;
    final SocketEntry entry;
    final SocketSender sender;
    final SocketReceiver receiver;
    final SocketGroups groups;
    final SocketPresence presence;

    private final Standings.Following following;
    private final MeterRegistry meters;

    private Standing standing = Standing.NONE;
    private CompletableFuture<?> inGroups = completedFuture(null);
    private Runnable onClosed = () -> {};
    private boolean isReady;
    private boolean isRemoved;

    /** @param kind {@code object} or {@code packet} */
    PeerSession(Parts parts, String kind, ConnectedPeer peer, Encoding encoding) {
        this.peer = peer;
        entry = parts.entries.of(peer, kind);
        sender = parts.senders.of(peer);
        receiver = parts.receivers.of(peer, encoding, entry);
        groups = new SocketGroups(parts.groups, this);
        presence = new SocketPresence(parts.presence, this);
        following = parts.standings.follow(peer.id(), this::onStanding);
        meters = parts.meters;
    }

    /** Comes before the peer's entry, which must not show one that is banned, or hiding from somebody. */
    final CompletableFuture<?> readStanding() {
        return following.refresh().thenRun(() -> {
            if (peer.isIgnoring() || standing.ignoresAny()) {
                receiver.ignored.await();
            }
        });
    }

    /** Completes when nothing more is needed for {@link #begin}. */
    CompletableFuture<?> prepare(boolean hosted) {
        return completedFuture(null);
    }

    /** Also called right after {@code ready}. */
    abstract void onHostingChanged(boolean hosted);

    /** Handles a request that only this kind of socket takes. */
    abstract void onOwnRequest(Request request);

    /** Where its inbox will stream from, if it knows. */
    @Nullable
    String inboxCursor() {
        return null;
    }

    final void begin(boolean hosted) {
        isReady = true;
        entry.show();
        boolean isJoining = !standing.roles().isEmpty();
        peer.socket()
                .send(Json.frame(
                        "ready", new Ready(peer.id(), hosted, hosted ? inboxCursor() : null, isJoining ? true : null)));
        onHostingChanged(hosted);
        if (!hosted && inboxCursor() != null) {
            // The inbox that this peer meant to resume is gone.
            peer.socket().send(Json.frame("gap", Map.of()));
        }
        if (isJoining) {
            groups.enter(standing.roles());
        }
    }

    /** Another connection has taken the peer's id. */
    final void supersede() {
        sender.stamps().onSuperseded();
        peer.socket().close(CloseReason.SUPERSEDED);
    }

    final void whenClosed(Runnable callback) {
        onClosed = callback;
    }

    /** What a peer had sent ahead is not carried out once it has been kicked or banned. */
    final boolean isRemoved() {
        return isRemoved;
    }

    @Override
    public final void onRequest(Request request) {
        if (isRemoved) {
            request.accepted();
            return;
        }
        switch (request.type()) {
            case "join" -> whileOpen(request, groups::join, GROUP_CHANGE_BYTES);
            case "leave" -> whileOpen(request, groups::leave, GROUP_CHANGE_BYTES);
            case "watch" -> whileOpen(request, presence::watch, 0);
            case "ignore" -> {
                sender.takeIn(peer.socket().isOpen() ? IGNORE_BYTES : 0);
                receiver.ignore(request);
            }
            default -> onOwnRequest(request);
        }
    }

    @Override
    public void onClose(CloseReason reason) {
        following.stop();
        groups.membership.close();
        presence.close();
        receiver.close();
        onClosed.run();
    }

    @Override
    public CompletableFuture<RawJson> call(String caller, Structure structure, long deadlineMs) {
        throw Calls.noResponder(peer.id(), structure.prefix());
    }

    @Override
    public final CompletableFuture<?> passTransient(Outgoing message) {
        requireOpen();
        if (receiver.ignored.hidesFrom(message.sender())) {
            throw Outcome.notConnected(peer.id());
        }
        if (!receiver.wants(message)) {
            throw Outcome.noHandler(peer.id(), message.structure().prefix()).refusal();
        }
        receiver.deliverTransient(this, message, 0);
        return completedFuture(null);
    }

    @Override
    public final CompletableFuture<?> kick(String reason) {
        isRemoved = true;
        requireOpen();
        String detail = "This peer was kicked" + (reason.isEmpty() ? "." : ": " + reason);
        remove(CloseReason.KICKED, new Refusal(403, CloseReason.KICKED.reason(), detail, Map.of("reason", reason)));
        return completedFuture(null);
    }

    @Override
    public final CompletableFuture<?> refresh(@Nullable String leftBusId) {
        requireOpen();
        return following.refresh().thenCompose(read -> {
            if (leftBusId != null) {
                groups.membership.assignments().expel(leftBusId);
            }
            return inGroups;
        });
    }

    @Override
    public final CompletableFuture<Boolean> ignores(String other) {
        requireOpen();
        return completedFuture(receiver.ignored.hidesFrom(other));
    }

    final void requireOpen() {
        if (!peer.socket().isOpen()) {
            throw PeerSocket.notHere();
        }
    }

    /** A backlog of these would keep a closed socket's peer online. */
    private void whileOpen(Request request, Consumer<Request> handler, int cost) {
        if (peer.socket().isOpen()) {
            try {
                handler.accept(request);
            } finally {
                sender.takeIn(cost);
            }
        } else {
            request.accepted();
        }
    }

    private void onStanding(Standing next) {
        standing = next;
        Ban ban = next.ban();
        if (ban != null) {
            remove(CloseReason.BANNED, ban.refusal());
        } else if (isReady) {
            inGroups = groups.membership.assignments().replace(next.roles());
        }
    }

    /** A browser sees no more of a close frame than its code, so the reason goes ahead of it. */
    private void remove(CloseReason reason, Refusal why) {
        if (peer.socket().isOpen()) {
            removals(meters, reason).increment();
            peer.client().sendError(why, Map.of());
            peer.socket().close(reason);
        }
        isRemoved = true;
    }

    private static Counter removals(MeterRegistry meters, CloseReason reason) {
        return meters.counter("shardwire.gateway.removals", "reason", reason.reason());
    }
}
