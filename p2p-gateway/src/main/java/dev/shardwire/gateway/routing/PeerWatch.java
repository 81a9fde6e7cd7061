package dev.shardwire.gateway.routing;

import dev.shardwire.gateway.delivery.Dispatcher;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Senders;
import dev.shardwire.gateway.delivery.StampClock;
import dev.shardwire.gateway.redis.HostingView;
import dev.shardwire.gateway.redis.Ruling;
import dev.shardwire.naming.client.Change;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.client.NamingListener;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.springframework.stereotype.Component;

/** Tells the dispatcher when a target may have gone, and when a sender has lost a right or may have gone on at another gateway. */
@Component
final class PeerWatch implements NamingListener {
    private static final Duration CHECK_EVERY = Duration.ofMillis(250);

    private final NamingEntries entries;
    private final Dispatcher dispatcher;
    private final Senders senders;
    private final HostingView hosting;
    private final Homes homes;

    PeerWatch(
            NamingClient naming,
            StateLoop loop,
            StampClock clock,
            NamingEntries entries,
            Dispatcher dispatcher,
            Senders senders,
            HostingView hosting,
            Homes homes) {
        this.entries = entries;
        this.dispatcher = dispatcher;
        this.senders = senders;
        this.hosting = hosting;
        this.homes = homes;
        naming.addListener(this);
        hosting.onRuling(this::onRuling);
        hosting.onChange(peer -> {
            dispatcher.checkTarget(peer);
            if (senders.contains(peer) && hasHomeElsewhere(peer)) {
                senders.doubt(peer);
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
                senders.onGatewaysChanged(this::hasHomeElsewhere);
            } else if (entry.service().equals(Services.P2P_PEER)) {
                onPeerChanged(change.kind(), entry);
            }
        }
    }

    /** Rights are checked when a message is accepted, and a queue can take a minute to drain. */
    private void onRuling(Ruling ruling) {
        switch (ruling.kind()) {
            case KICKED, BANNED -> {
                String code = ruling.kind().name().toLowerCase(Locale.ROOT);
                dispatcher.cancel(
                        ruling.peer(),
                        target -> true,
                        new Outcome.Failed(
                                new Refusal(403, code, "The sender was " + code + " before the message was through.")));
            }
            // A queue knows its groups by path only. Sent again, those to its other groups pass.
            case RESTRICTED ->
                dispatcher.cancel(
                        ruling.peer(),
                        Envelope::isGroup,
                        Outcome.linkLost("The sender's roles changed before the message was through."));
            case MADE_MEMBER -> {}
        }
    }

    private void onPeerChanged(Change.Kind kind, Entry peer) {
        boolean isConnectedHere = entries.gatewayId().equals(peer.metadata().get(NamingEntries.GATEWAY));
        if (kind == Change.Kind.REMOVED) {
            dispatcher.checkTarget(peer.id());
        } else if (!isConnectedHere && senders.contains(peer.id())) {
            // A hosted peer's messages leave from its home wherever it connects.
            hosting.find(peer.id()).whenComplete((found, failure) -> {
                if (failure != null || !found.isHosted()) {
                    dispatcher.onSenderMoved(peer.id());
                }
            });
        }
    }

    private boolean hasHomeElsewhere(String peer) {
        return homes.homeOf(peer).isPresent();
    }
}
