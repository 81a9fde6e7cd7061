package dev.shardwire.gateway.socket;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.gateway.delivery.Dispatcher;
import dev.shardwire.gateway.presence.PresenceFeed;
import dev.shardwire.gateway.redis.HostingView;
import dev.shardwire.gateway.routing.NamingEntries;
import dev.shardwire.gateway.routing.PeerSockets;
import dev.shardwire.gateway.routing.Routes;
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
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The peers connected to this gateway: one session for each id, findable by every gateway before it is ready. */
@Component
final class Connections implements NamingListener {
    private static final int READY_DEADLINE_SECONDS = 10;

    private final Map<String, PeerSession> sessions = new HashMap<>();
    private final Map<String, PeerSession> arriving = new HashMap<>();
    private final StateLoop loop;
    private final NamingEntries entries;
    private final Routes routes;
    private final PeerSockets sockets;
    private final PresenceFeed presence;
    private final Dispatcher dispatcher;
    private final HostingView hosting;

    Connections(
            StateLoop loop,
            NamingClient naming,
            NamingEntries entries,
            Routes routes,
            PeerSockets sockets,
            PresenceFeed presence,
            Dispatcher dispatcher,
            HostingView hosting,
            MeterRegistry meters) {
        this.loop = loop;
        this.entries = entries;
        this.routes = routes;
        this.sockets = sockets;
        this.presence = presence;
        this.dispatcher = dispatcher;
        this.hosting = hosting;
        naming.addListener(this);
        hosting.onChange(this::onHostingChanged);
        meters.gaugeMapSize("shardwire.gateway.connected.peers", List.of(), sessions);
    }

    /** An earlier session of this peer goes on until the new one is ready, which it may never be. */
    PeerSession open(PeerSession session) {
        String peer = session.peer.id();
        ClientSocket client = session.peer.client();
        hosting.hold(peer);
        session.whenClosed(() -> closed(session));
        client.hold(); // so that nothing is answered before "ready"
        CompletableFuture<?> reachable = entries.listening()
                .thenCompose(listening -> entries.isKeptFrom(peer, session.peer.login()))
                .thenCombine(session.readStanding(), (kept, read) -> kept)
                .thenCompose(kept -> claim(session, kept));
        Refusal late = Refusal.unavailable("The naming service has not answered, so nobody could find this peer.");
        Future<?> deadline =
                loop.eventLoop().schedule(() -> reachable.completeExceptionally(late), READY_DEADLINE_SECONDS, SECONDS);
        reachable.whenComplete((done, failure) -> {
            deadline.cancel(false);
            client.release();
            // A stopping gateway closes its sockets and then cancels their claims, which is no fault to report.
            if (failure != null && client.socket().isOpen()) {
                client.sendError(failure, Map.of());
                client.socket().close(CloseReason.UNAVAILABLE);
            }
            if (!arriving.remove(peer, session)) {
                return;
            }
            if (client.socket().isOpen()) {
                supersede(sessions.put(peer, session));
                session.begin(hosting.isHosted(peer));
                routes.addSocket(peer, session.receiver);
                sockets.add(peer, session);
            } else {
                restoreEntry(peer);
            }
        });
        return session;
    }

    @Override
    public void onSuperseded(InstanceId id) {
        if (id.service().equals(Services.P2P_PEER)) {
            supersede(arriving.remove(id.id()));
            supersede(sessions.remove(id.id()));
            removeSocket(id.id());
            restoreEntry(id.id());
        }
    }

    private CompletableFuture<?> claim(PeerSession session, boolean keptFromIt) {
        String peer = session.peer.id();
        PeerSession rival = arriving.get(peer);
        // A dial that its client has given up must not push out the connection that it made instead.
        if (keptFromIt
                || !session.peer.socket().isOpen()
                || (rival != null && session.peer.login().yieldsTo(rival.peer.login()))) {
            supersede(session);
            return CompletableFuture.completedFuture(null);
        }
        supersede(arriving.put(peer, session));
        Optional.ofNullable(sessions.get(peer)).ifPresent(earlier -> earlier.entry.cede());
        return session.entry
                .claim()
                .thenCompose(claimed -> hosting.lookUp(peer))
                .thenCompose(found -> session.prepare(found.isHosted()));
    }

    private void closed(PeerSession session) {
        String peer = session.peer.id();
        if (sessions.remove(peer, session)) {
            removeSocket(peer);
            if (!arriving.containsKey(peer)) {
                restoreEntry(peer);
            }
        }
        hosting.release(peer);
    }

    private void removeSocket(String peer) {
        routes.removeSocket(peer);
        sockets.remove(peer);
        presence.disconnectedHere(peer);
    }

    /** Makes the peer's entry describe the session that is left, or removes it. */
    private void restoreEntry(String peer) {
        PeerSession left = sessions.get(peer);
        if (left != null) {
            left.entry.claim();
        } else {
            entries.release(peer);
            dispatcher.checkTarget(peer);
        }
    }

    private static void supersede(@Nullable PeerSession session) {
        if (session != null) {
            session.supersede();
        }
    }

    private void onHostingChanged(String peer) {
        PeerSession session = sessions.get(peer);
        if (session != null) {
            session.onHostingChanged(hosting.isHosted(peer));
        }
    }
}
