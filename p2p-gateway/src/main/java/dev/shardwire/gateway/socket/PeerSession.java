package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.delivery.Destination;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Pace;
import dev.shardwire.gateway.delivery.Parcel;
import dev.shardwire.gateway.group.GroupMessage;
import dev.shardwire.gateway.group.Member;
import dev.shardwire.gateway.group.Membership;
import dev.shardwire.gateway.hosting.OnceOnly;
import dev.shardwire.server.web.socket.ClientSocket;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.server.web.socket.SocketEndpoint;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.WireSocket;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What object and packet sockets share: being a target, groups, and ignoring. It runs on the state loop. */
abstract class PeerSession implements SocketEndpoint, Member {
    private record Ready(
            String peer, boolean hosted, @Nullable String cursor) {}

    private record Bus(@Nullable String bus) {}

    private record Ignore(@Nullable List<String> peers) {}

    final SessionParts parts;
    private final ClientSocket client;
    private final String peer;
    private final Pace pace;
    private final Destination inlet;
    private final Membership membership;
    private Set<String> ignored = Set.of();
    private long unwrittenBytes;
    private boolean ready;

    PeerSession(SessionParts parts, ClientSocket client, String peer, Pace pace) {
        this.parts = parts;
        this.client = client;
        this.peer = peer;
        this.pace = pace;
        inlet = new OnceOnly(parts.keys(), this::deliver);
        membership = parts.groups().membershipOf(this);
    }

    /** {@code object} or {@code packet}. */
    abstract String kind();

    /** Queues the message on the socket. False if the socket has closed; a Refusal if the peer cannot take it. */
    abstract boolean write(Parcel parcel);

    abstract void write(GroupMessage message);

    /** Also called right after {@code ready}. */
    abstract void onHostingChanged();

    /** Where its inbox will stream from, if it has one. */
    @Nullable
    String inboxCursor() {
        return null;
    }

    final ClientSocket client() {
        return client;
    }

    final WireSocket socket() {
        return client.socket();
    }

    final String peer() {
        return peer;
    }

    final Pace pace() {
        return pace;
    }

    final Destination inlet() {
        return inlet;
    }

    final boolean isReady() {
        return ready;
    }

    void begin() {
        ready = true;
        socket().send(Json.frame("ready", new Ready(peer, parts.hosted().contains(peer), inboxCursor())));
        onHostingChanged();
    }

    final void join(Request request) {
        answerWhenDone(request, membership.join(busOf(request)));
    }

    final void leave(Request request) {
        membership.leave(busOf(request));
        request.ok();
    }

    final void ignore(Request request) {
        List<String> given = request.frame().as(Ignore.class).peers();
        if (given == null) {
            throw Refusal.missing("peers");
        }
        List<String> peers = parts.access().ignoreList("peers", given);
        CompletableFuture<?> stored = parts.hosted().contains(peer)
                ? parts.hosted().setIgnored(peer, peers)
                : CompletableFuture.completedFuture(null);
        answerWhenDone(request, stored.thenRun(() -> setIgnored(peers)));
    }

    final void setIgnored(List<String> peers) {
        ignored = Set.copyOf(peers);
    }

    @Override
    public final void onGroupMessage(GroupMessage message) {
        if (ignored.contains(message.sender())) {
            parts.drops().record(Outcome.IGNORED, message.id());
        } else {
            write(message);
        }
    }

    @Override
    public final void onGap(String bus) {
        socket().send(Json.frame("gap", Map.of("group", bus)));
    }

    @Override
    public final void onGroupEnded(String bus, Refusal reason) {
        client.sendError(reason, Map.of("group", bus));
    }

    @Override
    public void onClose(CloseReason reason) {
        membership.leaveAll();
        parts.connections().closed(this);
    }

    private void deliver(Parcel parcel, Consumer<Outcome> outcome) {
        if (!socket().isOpen() || parts.hosted().contains(peer)) {
            outcome.accept(new Outcome.NotHere());
        } else if (ignored.contains(parcel.envelope().sender())) {
            parts.drops().record(Outcome.IGNORED, parcel.id());
            outcome.accept(new Outcome.Delivered(parcel.id()));
        } else if (parts.unwritten().admit(parcel.weightBytes(), unwrittenBytes)) {
            writeAndConfirm(parcel, outcome);
        } else {
            outcome.accept(Outcome.queueFull("The target's socket is behind."));
        }
    }

    private void writeAndConfirm(Parcel parcel, Consumer<Outcome> outcome) {
        int bytes = parcel.weightBytes();
        String id = parcel.id();
        unwrittenBytes += bytes;
        Consumer<Outcome> finish = result -> {
            unwrittenBytes -= bytes;
            parts.unwritten().release(bytes);
            outcome.accept(result);
        };
        boolean queued;
        try {
            queued = write(parcel);
        } catch (Refusal refusal) {
            finish.accept(new Outcome.Failed(refusal));
            return;
        }
        if (queued) {
            socket().whenWritten(written -> parts.loop()
                    .execute(() -> finish.accept(
                            written ? new Outcome.Delivered(id) : Outcome.linkLost("The target's socket closed."))));
        } else {
            finish.accept(new Outcome.NotHere());
        }
    }

    private String busOf(Request request) {
        return parts.access()
                .group(request.caller(), "bus", request.frame().as(Bus.class).bus());
    }

    /** Later requests wait, since they may rely on this one. */
    private static void answerWhenDone(Request request, CompletableFuture<?> work) {
        request.holdLaterRequests();
        answer(request, work);
    }

    static void answer(Request request, CompletableFuture<?> work) {
        work.whenComplete((done, failure) -> {
            if (failure == null) {
                request.ok();
            } else {
                request.fail(failure);
            }
        });
    }
}
