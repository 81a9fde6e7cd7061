package dev.shardwire.gateway.socket;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.shardwire.gateway.delivery.Destination;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Pace;
import dev.shardwire.gateway.delivery.Parcel;
import dev.shardwire.gateway.group.GroupMessage;
import dev.shardwire.gateway.group.Member;
import dev.shardwire.gateway.group.Membership;
import dev.shardwire.gateway.routing.Login;
import dev.shardwire.gateway.routing.SocketStamps;
import dev.shardwire.server.web.socket.ClientSocket;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.server.web.socket.SocketEndpoint;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.CloseReason;
import dev.shardwire.wire.socket.WireSocket;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** What object and packet sockets share: being a target, groups, and ignoring. It runs on the state loop. */
abstract class PeerSession implements SocketEndpoint, Member {
    private record Ready(
            String peer, boolean hosted, @Nullable String cursor) {}

    private record Bus(@Nullable String bus) {}

    private record Ignore(@Nullable List<String> peers) {}

    /** So that a flood of small messages does not take a timer each. */
    private static final long MIN_PAUSE_NANOS = 10_000_000;

    final SessionParts parts;
    private final ClientSocket client;
    private final String peer;
    private final Pace pace;
    private final Login login;
    private final SocketStamps stamps;
    private final SocketWriter writer;
    private final Membership membership;
    private Set<String> ignored = Set.of();

    PeerSession(SessionParts parts, ClientSocket client, String peer, Pace pace, Login login) {
        this.parts = parts;
        this.client = client;
        this.peer = peer;
        this.pace = pace;
        this.login = login;
        stamps = new SocketStamps(parts.clock());
        writer = new SocketWriter(client.socket(), peer, parts.pools().unwritten(), parts.loop(), this::write);
        membership = parts.groups().membershipOf(this);
    }

    /** {@code object} or {@code packet}. */
    abstract String kind();

    /** The message as {@link #write} takes it; a Refusal if the peer cannot take it. */
    abstract List<byte[]> encode(Parcel parcel);

    /** The same list for every member that gets the message, or an empty one if the peer does not want it. */
    abstract List<byte[]> encode(GroupMessage message);

    /** False if the socket has closed. */
    abstract boolean write(List<byte[]> encoded);

    /** Also called right after {@code ready}. */
    abstract void onHostingChanged();

    /** Completes when nothing more is needed for {@link #begin}. */
    CompletableFuture<?> prepare() {
        return CompletableFuture.completedFuture(null);
    }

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

    final Login login() {
        return login;
    }

    /** Runs a send with its stamp: at once, or after a short wait if this gateway has just stood still. */
    final void stamp(LongConsumer send) {
        if (!stamps.needsCheck()) {
            send.accept(stamps.next());
            return;
        }
        client.hold();
        Runnable checked = () -> {
            client.release();
            stamps.onChecked(socket().isOpen());
            send.accept(stamps.next());
        };
        parts.loop().eventLoop().schedule(checked, SocketStamps.CHECK_MICROS, TimeUnit.MICROSECONDS);
    }

    final Destination inlet() {
        return this::deliver;
    }

    /** Another connection has taken the peer's id. */
    final void supersede() {
        stamps.onSuperseded();
        socket().close(CloseReason.SUPERSEDED);
    }

    void begin() {
        socket().send(Json.frame("ready", new Ready(peer, parts.hosted().contains(peer), inboxCursor())));
        onHostingChanged();
    }

    /** Counts a message from this socket, and keeps its next requests back if it is far over its throttle. */
    final void takeIn(int bytes) {
        long pauseNanos = parts.sending().takeIn(peer, bytes);
        if (pauseNanos > 0) {
            client.hold();
            parts.loop().eventLoop().schedule(client::release, Math.max(pauseNanos, MIN_PAUSE_NANOS), NANOSECONDS);
        }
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
    public final boolean mayJoin(BusPath bus) {
        return parts.access().covers(client.caller(), bus);
    }

    @Override
    public final boolean onGroupMessage(GroupMessage message) {
        if (ignored.contains(message.sender())) {
            parts.drops().record(Outcome.IGNORED, message.id());
            return true;
        }
        try {
            List<byte[]> encoded = encode(message);
            if (!encoded.isEmpty()) {
                writer.writeShared(encoded);
            }
            return true;
        } catch (RuntimeException e) {
            parts.drops().record(Outcome.failed(e).refusal().code(), message.id());
            return false;
        }
    }

    @Override
    public final void onGap(BusPath bus) {
        socket().send(Json.frame("gap", Map.of("group", bus.text())));
    }

    @Override
    public final void onGroupEnded(BusPath bus, Refusal reason) {
        client.sendError(reason, Map.of("group", bus.text()));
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
        } else {
            writer.write(parcel, encode(parcel), outcome);
        }
    }

    private BusPath busOf(Request request) {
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
