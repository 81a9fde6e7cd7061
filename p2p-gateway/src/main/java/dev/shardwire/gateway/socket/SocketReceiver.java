package dev.shardwire.gateway.socket;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.gateway.access.PeerAccess;
import dev.shardwire.gateway.delivery.Destination;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.delivery.Pools;
import dev.shardwire.gateway.group.GroupMessage;
import dev.shardwire.gateway.group.Groups;
import dev.shardwire.gateway.group.Member;
import dev.shardwire.gateway.group.Membership;
import dev.shardwire.gateway.redis.HostedPeers;
import dev.shardwire.gateway.redis.HostingView;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.server.web.socket.Request;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** What one socket gets: the messages to its peer and to its groups, but for those of senders that it ignores. */
final class SocketReceiver implements Destination, Member {
    @Component
    record Factory(
            StateLoop loop,
            Pools pools,
            PeerAccess access,
            HostedPeers hosted,
            HostingView hosting,
            Groups groups,
            Drops drops) {
        SocketReceiver of(ConnectedPeer peer, Encoding encoding) {
            return new SocketReceiver(this, peer, encoding);
        }
    }

    private record Bus(@Nullable String bus) {}

    private record Ignore(@Nullable List<String> peers) {}

    private final ConnectedPeer peer;
    private final SocketWriter writer;
    private final IgnoreList ignored;
    private final PeerAccess access;
    private final HostedPeers hosted;
    private final HostingView hosting;
    private final Drops drops;
    private final Membership membership;

    private SocketReceiver(Factory factory, ConnectedPeer peer, Encoding encoding) {
        this.peer = peer;
        access = factory.access;
        hosted = factory.hosted;
        hosting = factory.hosting;
        drops = factory.drops;
        writer = new SocketWriter(peer.socket(), peer.id(), encoding, factory.pools.unwritten(), factory.loop);
        ignored = new IgnoreList(() -> hosted.describe(peer.id()), retry -> {
            if (peer.socket().isOpen()) {
                factory.loop.eventLoop().schedule(retry, 1, SECONDS);
            }
        });
        membership = factory.groups.membershipOf(this);
    }

    @Override
    public void deliver(PeerMessage message, Consumer<Outcome> outcome) {
        if (!peer.socket().isOpen() || hosting.isHosted(peer.id())) {
            outcome.accept(new Outcome.NotHere());
        } else if (ignored.contains(message.envelope().sender())) {
            drops.record(Outcome.IGNORED, message.id());
            outcome.accept(new Outcome.Delivered(message.id()));
        } else {
            writer.write(message, outcome);
        }
    }

    @Override
    public boolean onGroupMessage(GroupMessage message) {
        if (ignored.contains(message.sender())) {
            drops.record(Outcome.IGNORED, message.id());
            return true;
        }
        try {
            writer.write(message);
            return true;
        } catch (RuntimeException e) {
            drops.record(Outcome.failed(e).refusal().code(), message.id());
            return false;
        }
    }

    @Override
    public boolean mayJoin(BusPath bus) {
        return access.covers(peer.client().caller(), bus);
    }

    @Override
    public void onGap(BusPath bus) {
        peer.socket().send(Json.frame("gap", Map.of("group", bus.text())));
    }

    @Override
    public void onGroupMoved(BusPath group, BusPath bus) {
        peer.socket().send(Json.frame("moved", Map.of("group", group.text(), "bus", bus.text())));
    }

    @Override
    public void onGroupEnded(BusPath bus, Refusal reason) {
        peer.client().sendError(reason, Map.of("group", bus.text()));
    }

    void join(Request request) {
        CompletableFuture<?> joined = membership.join(busOf(request));
        request.holdLaterRequests();
        request.answerWhenDone(joined);
    }

    void leave(Request request) {
        membership.leave(busOf(request));
        request.ok();
    }

    void leaveAll() {
        membership.leaveAll();
    }

    void ignore(Request request) {
        List<String> given = request.frame().as(Ignore.class).peers();
        if (given == null) {
            throw Refusal.missing("peers");
        }
        List<String> peers = access.ignoreList("peers", given);
        CompletableFuture<?> stored = hosting.isHosted(peer.id())
                ? hosted.setIgnored(peer.id(), peers)
                : CompletableFuture.completedFuture(null);
        request.holdLaterRequests();
        request.answerWhenDone(stored.thenRun(() -> ignored.replace(peers)));
    }

    void reloadIgnored() {
        ignored.reload();
    }

    private BusPath busOf(Request request) {
        return access.group(
                request.caller(), "bus", request.frame().as(Bus.class).bus());
    }
}
