package dev.shardwire.gateway.socket;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.gateway.access.PeerAccess;
import dev.shardwire.gateway.delivery.Destination;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Outgoing;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.delivery.Pools;
import dev.shardwire.gateway.redis.HostedPeers;
import dev.shardwire.gateway.redis.HostingView;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** What one socket gets: the messages to its peer and to its groups, but for those of senders that it ignores. */
final class SocketReceiver implements Destination {
    @Component
    record Factory(
            StateLoop loop,
            Pools pools,
            PeerAccess access,
            HostedPeers hosted,
            HostingView hosting,
            SocketTransients.Factory transients,
            Drops drops) {
        SocketReceiver of(ConnectedPeer peer, Encoding encoding, SocketEntry entry) {
            return new SocketReceiver(this, peer, encoding, entry);
        }
    }

    private record Ignore(@Nullable List<String> peers) {}

    final SocketWriter writer;
    final IgnoreList ignored;

    private final Factory shared;
    private final ConnectedPeer peer;

    private @Nullable SocketTransients transients;

    private SocketReceiver(Factory shared, ConnectedPeer peer, Encoding encoding, SocketEntry entry) {
        this.shared = shared;
        this.peer = peer;
        writer = new SocketWriter(peer.socket(), peer.id(), encoding, shared.pools.unwritten());
        Consumer<Runnable> retryLater = retry -> {
            if (peer.socket().isOpen()) {
                shared.loop.eventLoop().schedule(retry, 1, SECONDS);
            }
        };
        ignored = new IgnoreList(() -> shared.hosted.describe(peer.id()), retryLater, entry::onIgnoreListChanged);
    }

    @Override
    public void deliver(PeerMessage message, Consumer<Outcome> outcome) {
        if (!peer.socket().isOpen() || shared.hosting.isHosted(peer.id())) {
            outcome.accept(new Outcome.NotHere());
        } else if (ignored.contains(message.envelope().sender())) {
            shared.drops.record(Outcome.IGNORED, message.id());
            outcome.accept(new Outcome.Delivered(message.id()));
        } else {
            writer.write(message, outcome);
        }
    }

    /** False if it could not take the message. */
    boolean deliverFromGroup(Outgoing message, boolean isHistory) {
        String id = String.valueOf(message.id());
        if (ignored.contains(message.sender())) {
            shared.drops.record(Outcome.IGNORED, id);
            return true;
        }
        try {
            if (wants(message)) {
                writer.write(message, isHistory ? ",\"history\":true" : "");
            }
            return true;
        } catch (RuntimeException e) {
            shared.drops.record(Outcome.failed(e).refusal().code(), id);
            return false;
        }
    }

    /** See {@link SocketTransients#offer}. */
    void deliverTransient(Object source, Outgoing message, long skipped) {
        if (peer.socket().isOpen() && wants(message) && !ignored.contains(message.sender())) {
            transients = transients != null ? transients : shared.transients.of(writer);
            transients.offer(source, message, skipped);
        }
    }

    boolean wants(Outgoing message) {
        return writer.encoding().wants(message.structure().prefix());
    }

    void forgetTransients(BusPath group) {
        if (transients != null) {
            transients.forget(group);
        }
    }

    void close() {
        if (transients != null) {
            transients.clear();
        }
    }

    void ignore(Request request) {
        List<String> given = request.frame().as(Ignore.class).peers();
        if (given == null) {
            throw Refusal.missing("peers");
        }
        List<String> peers = shared.access.ignoreList("peers", given);
        CompletableFuture<?> stored = shared.hosting.isHosted(peer.id())
                ? shared.hosted.setIgnored(peer.id(), peers)
                : CompletableFuture.completedFuture(null);
        request.holdLaterRequests();
        request.answerWhenDone(stored.thenRun(() -> ignored.replace(peers)));
    }
}
