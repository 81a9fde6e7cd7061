package dev.shardwire.gateway.socket;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.gateway.hosting.HostedPeers;
import dev.shardwire.gateway.routing.Presence;
import dev.shardwire.gateway.routing.Routes;
import dev.shardwire.gateway.routing.Sending;
import dev.shardwire.naming.client.Change;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.naming.client.NamingListener;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.web.socket.ClientSocket;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.socket.CloseReason;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.springframework.stereotype.Component;

/** The peers connected to this gateway: one session for each id, findable by every gateway before it is ready. */
@Component
final class Connections {
    private static final int READY_DEADLINE_SECONDS = 10;

    private final Map<String, PeerSession> sessions = new HashMap<>();
    private final StateLoop loop;
    private final Presence presence;
    private final Routes routes;
    private final Sending sending;
    private final HostedPeers hosted;

    Connections(
            StateLoop loop,
            NamingClient naming,
            Presence presence,
            Routes routes,
            Sending sending,
            HostedPeers hosted,
            MeterRegistry meters) {
        this.loop = loop;
        this.presence = presence;
        this.routes = routes;
        this.sending = sending;
        this.hosted = hosted;
        naming.addListener(new RegistryChanges());
        hosted.onChange(this::onHostingChanged);
        meters.gaugeMapSize("shardwire.gateway.connected.peers", List.of(), sessions);
    }

    PeerSession open(PeerSession session) {
        ClientSocket client = session.client();
        client.hold(); // so that nothing is answered before "ready"
        PeerSession earlier = sessions.put(session.peer(), session);
        if (earlier != null) {
            routes.removeSocket(session.peer());
            earlier.client().socket().close(CloseReason.SUPERSEDED);
        }
        CompletableFuture<?> reachable = presence.listening()
                .thenCompose(listening -> isCurrent(session)
                        ? presence.claim(session.peer(), session.kind()).thenCompose(claimed -> hosted.catchUp())
                        : CompletableFuture.completedFuture(null));
        Refusal late = Refusal.unavailable("The naming service has not answered, so nobody could find this peer.");
        Future<?> deadline =
                loop.eventLoop().schedule(() -> reachable.completeExceptionally(late), READY_DEADLINE_SECONDS, SECONDS);
        reachable.whenComplete((done, failure) -> {
            deadline.cancel(false);
            client.release();
            if (failure != null && isCurrent(session)) {
                client.sendError(failure, Map.of());
                client.socket().close(CloseReason.UNAVAILABLE);
            } else if (isCurrent(session)) {
                session.begin();
                routes.addSocket(session.peer(), session.inlet());
            }
        });
        return session;
    }

    void closed(PeerSession session) {
        if (sessions.remove(session.peer(), session)) {
            routes.removeSocket(session.peer());
            presence.release(session.peer());
            sending.checkTarget(session.peer());
        }
    }

    private boolean isCurrent(PeerSession session) {
        return session.equals(sessions.get(session.peer()));
    }

    private void onHostingChanged(String peer) {
        PeerSession session = sessions.get(peer);
        if (session != null && session.isReady()) {
            session.onHostingChanged();
        }
        if (!hosted.contains(peer)) {
            sending.checkTarget(peer);
        }
    }

    private final class RegistryChanges implements NamingListener {
        @Override
        public void onChanges(List<Change> changes) {
            for (Change change : changes) {
                if (change.kind() == Change.Kind.REMOVED
                        && change.entry().service().equals(Services.P2P_PEER)) {
                    sending.checkTarget(change.entry().id());
                }
            }
        }

        @Override
        public void onSuperseded(InstanceId id) {
            PeerSession session = id.service().equals(Services.P2P_PEER) ? sessions.get(id.id()) : null;
            if (session != null) {
                session.client().socket().close(CloseReason.SUPERSEDED);
                closed(session);
            }
        }
    }
}
