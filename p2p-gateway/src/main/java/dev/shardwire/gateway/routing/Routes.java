package dev.shardwire.gateway.routing;

import dev.shardwire.gateway.delivery.Destination;
import dev.shardwire.gateway.delivery.Directory;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.LastStamps;
import dev.shardwire.gateway.delivery.OnceOnly;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.delivery.Pools;
import dev.shardwire.gateway.delivery.StampClock;
import dev.shardwire.gateway.group.GroupPublisher;
import dev.shardwire.gateway.link.Links;
import dev.shardwire.gateway.redis.HostedPeers;
import dev.shardwire.gateway.redis.InboxWriter;
import dev.shardwire.gateway.redis.RedisClaims;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Services;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** A target is a group, else a hosted peer, else a socket here, else a socket on another gateway. */
@Component
public final class Routes implements Directory {
    /** About 10 MB. Past it, a message that has been under way for long may be refused as overtaken. */
    private static final int REMEMBERED_STREAMS = 50_000;

    private final Map<String, Destination> sockets = new HashMap<>();
    private final NamingClient naming;
    private final NamingEntries entries;
    private final HostedPeers hosted;
    private final Destination inboxes;
    private final Destination groups;
    private final Links links;
    private final RedisClaims claims;
    private final Pools pools;
    private final LastStamps lastStamps;

    Routes(
            NamingClient naming,
            NamingEntries entries,
            HostedPeers hosted,
            InboxWriter inboxes,
            GroupPublisher groups,
            Links links,
            RedisClaims claims,
            Pools pools,
            StampClock clock) {
        this.naming = naming;
        this.entries = entries;
        this.hosted = hosted;
        this.inboxes = pools.forwardingTo(inboxes);
        this.groups = pools.forwardingTo(groups);
        this.links = links;
        this.claims = claims;
        this.pools = pools;
        lastStamps = new LastStamps(clock, REMEMBERED_STREAMS);
    }

    /** A message for it takes a lease, is checked for being a repeat and then for being overtaken, and is written. */
    public void addSocket(String peer, Destination socket) {
        sockets.put(peer, pools.writingTo(new OnceOnly(claims, lastStamps.guard(socket))));
    }

    public void removeSocket(String peer) {
        sockets.remove(peer);
    }

    /** For a message that came over a link, which is never passed on. */
    public void deliverHere(PeerMessage message, Consumer<Outcome> outcome) {
        Destination socket = sockets.get(message.envelope().target());
        if (socket == null) {
            outcome.accept(new Outcome.NotHere());
        } else {
            socket.deliver(message, outcome);
        }
    }

    @Override
    public @Nullable Destination find(String target) {
        Destination near = findNear(target);
        return near != null
                ? near
                : linkTo(naming.view().find(Services.P2P_PEER, target)).orElse(null);
    }

    @Override
    public CompletableFuture<Optional<Destination>> lookUp(String target) {
        CompletableFuture<Optional<Entry>> connected = naming.lookup(Services.P2P_PEER, target);
        // Inside the chain, so that even a refusal on the spot reaches the caller through the future.
        return CompletableFuture.completedFuture(hosted)
                .thenCompose(HostedPeers::catchUp)
                .thenCompose(caughtUp -> hosted.contains(target)
                        ? CompletableFuture.completedFuture(Optional.<Entry>empty())
                        : connected)
                .thenApply(entry -> Optional.ofNullable(findNear(target)).or(() -> linkTo(entry)));
    }

    @Override
    public Destination nowhere() {
        return (message, outcome) -> {
            Outcome offline = Outcome.peerOffline(message.envelope().target());
            if (!message.envelope().mayBeRepeated()) {
                outcome.accept(offline);
            } else {
                claims.peek(message)
                        .whenComplete((earlier, failure) ->
                                outcome.accept(failure == null ? earlier.orElse(offline) : Outcome.failed(failure)));
            }
        };
    }

    private @Nullable Destination findNear(String target) {
        if (Envelope.isGroup(target)) {
            return groups;
        }
        return hosted.contains(target) ? inboxes : sockets.get(target);
    }

    private Optional<Destination> linkTo(Optional<Entry> peer) {
        return peer.flatMap(entries::elsewhere).map(links::to).map(pools::forwardingTo);
    }
}
