package dev.shardwire.gateway.presence;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.gateway.routing.NamingEntries;
import dev.shardwire.naming.client.Change;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.client.NamingListener;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.server.redis.StateLoop;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.springframework.stereotype.Component;

/**
 * Feeds {@link Presence}. This gateway's own sockets speak for themselves, and the registry for all others, which is how a
 * gateway that dies takes its peers with it. Use it on the state loop.
 */
@Component
public final class PresenceFeed implements NamingListener {
    private static final Duration EXPIRE_EVERY = Duration.ofMillis(50);

    private final NamingClient naming;
    private final String gatewayId;
    private final Set<String> here = new HashSet<>();
    private final Presence presence;

    private volatile Presence.Listener listener = (peer, busId) -> {};

    PresenceFeed(NamingClient naming, NamingEntries entries, StateLoop loop, GatewaySettings settings) {
        this.naming = naming;
        gatewayId = entries.gatewayId();
        presence = new Presence(
                settings.presenceLinger(), System::nanoTime, (peer, busId) -> listener.onChange(peer, busId));
        loop.execute(() -> {
            naming.addListener(this);
            naming.view().instances(Services.P2P_PEER).forEach(entry -> readRegistry(entry.id()));
        });
        loop.every(EXPIRE_EVERY, presence::expire);
    }

    public void connectedHere(String peer, Connection connection) {
        here.add(peer);
        presence.connected(peer, connection);
    }

    public void disconnectedHere(String peer) {
        here.remove(peer);
        readRegistry(peer);
    }

    @Override
    public void onChanges(List<Change> changes) {
        for (Change change : changes) {
            if (change.entry().service().equals(Services.P2P_PEER)) {
                readRegistry(change.entry().id());
            }
        }
    }

    Presence followedBy(Presence.Listener follower) {
        listener = follower;
        return presence;
    }

    private void readRegistry(String peer) {
        if (!here.contains(peer)) {
            naming.view()
                    .find(Services.P2P_PEER, peer)
                    .map(Entry::metadata)
                    .filter(metadata -> !gatewayId.equals(metadata.get(NamingEntries.GATEWAY)))
                    .ifPresentOrElse(
                            metadata -> presence.connected(peer, Connection.of(metadata)),
                            () -> presence.disconnected(peer));
        }
    }
}
