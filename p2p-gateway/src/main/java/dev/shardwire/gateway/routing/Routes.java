package dev.shardwire.gateway.routing;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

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
import dev.shardwire.gateway.redis.Hosting;
import dev.shardwire.gateway.redis.HostingView;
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
    private final HostingView hosting;
    private final InboxWriter inboxes;
    private final Destination groups;
    private final Links links;
    private final RedisClaims claims;
    private final Pools pools;
    private final LastStamps lastStamps;

    Routes(
            NamingClient naming,
            NamingEntries entries,
            HostingView hosting,
            InboxWriter inboxes,
            GroupPublisher groups,
            Links links,
            RedisClaims claims,
            Pools pools,
            StampClock clock) {
        this.naming = naming;
        this.entries = entries;
        this.hosting = hosting;
        this.inboxes = inboxes;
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
        if (Envelope.isGroup(target)) {
            return groups;
        }
        Hosting known = hosting.known(target);
        if (known == null) {
            return null;
        }
        Destination near = findNear(target, known);
        return near != null ? near : linkInView(target).orElse(null);
    }

    @Override
    public CompletableFuture<Optional<Destination>> findOut(String target) {
        if (hosting.known(target) != null) {
            return lookUp(target);
        }
        return hosting.lookUp(target)
                .thenApply(found -> Optional.ofNullable(find(target)))
                .exceptionallyCompose(failure -> {
                    // Connected peers need no Redis, and the target's gateway knows whether it is hosted.
                    Optional<Destination> link = linkInView(target).map(Unconfirmed::new);
                    return link.isPresent() ? completedFuture(link) : CompletableFuture.failedFuture(failure);
                })
                .thenCompose(found -> found.isPresent() ? completedFuture(found) : lookUp(target));
    }

    @Override
    public CompletableFuture<Optional<Destination>> lookUp(String target) {
        if (Envelope.isGroup(target)) {
            return completedFuture(Optional.of(groups));
        }
        CompletableFuture<Optional<Entry>> connected = naming.lookup(Services.P2P_PEER, target);
        return hosting.lookUp(target)
                .thenCompose(found -> found.isHosted()
                        ? completedFuture(Optional.ofNullable(findNear(target, found)))
                        : connected.thenApply(entry -> Optional.ofNullable(
                                        findNear(target, requireNonNullElse(hosting.known(target), found)))
                                .or(() -> linkTo(entry))));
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

    private @Nullable Destination findNear(String target, Hosting known) {
        return known.isHosted() ? pools.forwardingTo(inboxes.at(hosting.locationOf(known))) : sockets.get(target);
    }

    private Optional<Destination> linkInView(String target) {
        return linkTo(naming.view().find(Services.P2P_PEER, target));
    }

    private Optional<Destination> linkTo(Optional<Entry> peer) {
        return peer.flatMap(entries::elsewhere).map(links::to).map(pools::forwardingTo);
    }

    /** The link to a target that may be hosted. If it takes no message there, that does not mean that it is offline. */
    private record Unconfirmed(Destination link) implements Destination {
        @Override
        public void deliver(PeerMessage message, Consumer<Outcome> outcome) {
            String target = message.envelope().target();
            link.deliver(
                    message,
                    result ->
                            outcome.accept(result instanceof Outcome.NotHere ? Outcome.targetUnknown(target) : result));
        }
    }
}
