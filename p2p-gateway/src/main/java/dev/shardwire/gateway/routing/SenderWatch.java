package dev.shardwire.gateway.routing;

import dev.shardwire.gateway.delivery.Dispatcher;
import dev.shardwire.gateway.delivery.StampClock;
import dev.shardwire.gateway.redis.HostedPeers;
import dev.shardwire.naming.client.Change;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.client.NamingListener;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.server.redis.StateLoop;
import java.time.Duration;
import java.util.List;
import org.springframework.stereotype.Component;

/** Tells the dispatcher when a sender's later messages may have begun to leave from another gateway. */
@Component
final class SenderWatch implements NamingListener {
    private static final Duration CHECK_EVERY = Duration.ofMillis(250);

    private final Presence presence;
    private final Dispatcher dispatcher;
    private final HostedPeers hosted;

    SenderWatch(
            NamingClient naming,
            StateLoop loop,
            StampClock clock,
            Presence presence,
            Sending sending,
            HostedPeers hosted) {

        this.presence = presence;
        dispatcher = sending.dispatcher();
        this.hosted = hosted;
        naming.addListener(this);
        hosted.onChange(peer -> {
            if (dispatcher.knowsSender(peer) && hasHomeElsewhere(peer)) {
                dispatcher.doubtSender(peer);
            }
        });
        loop.every(CHECK_EVERY, () -> {
            // Reading the clock is also how it tells a quiet gateway from a paused one.
            clock.nowMicros();
            if (!naming.view().isCurrent()) {
                clock.doubtAllSenders();
            }
        });
    }

    @Override
    public void onChanges(List<Change> changes) {
        for (Change change : changes) {
            Entry entry = change.entry();
            if (entry.service().equals(Services.P2P_GATEWAY)) {
                dispatcher.onGatewaysChanged(this::hasHomeElsewhere);
            } else if (change.kind() != Change.Kind.REMOVED && isUnhostedPeerElsewhere(entry)) {
                dispatcher.onSenderMoved(entry.id());
            }
        }
    }

    private boolean hasHomeElsewhere(String peer) {
        return hosted.contains(peer) && presence.homeOf(peer).isPresent();
    }

    private boolean isUnhostedPeerElsewhere(Entry entry) {
        return entry.service().equals(Services.P2P_PEER)
                && !presence.gatewayId().equals(entry.metadata().get(Presence.GATEWAY))
                && !hosted.contains(entry.id());
    }
}
