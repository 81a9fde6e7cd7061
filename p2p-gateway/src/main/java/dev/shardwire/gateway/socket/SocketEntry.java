package dev.shardwire.gateway.socket;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.gateway.Refresher;
import dev.shardwire.gateway.presence.Connection;
import dev.shardwire.gateway.presence.PresenceFeed;
import dev.shardwire.gateway.routing.NamingEntries;
import dev.shardwire.naming.client.NamingClient;
import dev.shardwire.server.redis.StateLoop;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.stereotype.Component;

/** One socket's entry in the registry, from which every gateway learns where its peer is, and its presence. */
final class SocketEntry {
    @Component
    record Factory(NamingEntries entries, NamingClient naming, PresenceFeed presence, StateLoop loop) {
        SocketEntry of(ConnectedPeer peer, String kind) {
            return new SocketEntry(this, peer, kind);
        }
    }

    /** Groups work without the registry, so a join waits no longer for it. */
    private static final long PATIENCE_MILLIS = 250;

    private final Factory shared;
    private final ConnectedPeer peer;
    private final String kind;
    private final Refresher updating;

    private Connection connection = Connection.PLAIN;
    private CompletableFuture<?> lastUpdate = completedFuture(null);
    private boolean isOwner;
    private boolean isShown;

    private SocketEntry(Factory shared, ConnectedPeer peer, String kind) {
        this.shared = shared;
        this.peer = peer;
        this.kind = kind;
        // Once the socket has closed or a later one has claimed the entry, a change would take that back.
        updating = new Refresher(
                () -> isOwner && peer.socket().isOpen()
                        ? shared.entries.update(peer.id(), peer.login(), metadata())
                        : completedFuture(null),
                shared.loop);
    }

    CompletableFuture<?> claim() {
        isOwner = true;
        return shared.entries.claim(peer.id(), peer.login(), metadata());
    }

    /** Another socket of this peer is about to claim it. */
    void cede() {
        isOwner = false;
    }

    /** Call it when the socket is ready. */
    void show() {
        isShown = true;
        shared.presence.connectedHere(peer.id(), connection);
    }

    void setGroups(Set<String> busIds) {
        if (!busIds.equals(connection.groups())) {
            change(new Connection(
                    connection.id().isEmpty() ? randomName() : connection.id(), busIds, connection.ignores()));
        }
    }

    void onIgnoreListChanged(boolean holdsAny) {
        change(new Connection(connection.id(), connection.groups(), holdsAny ? randomName() : null));
    }

    /** Completes when the registry has the last change, or will be late. */
    CompletableFuture<?> whenUpdated() {
        CompletableFuture<Void> over = new CompletableFuture<>();
        if (lastUpdate.isDone() || !shared.naming.view().isCurrent()) {
            return completedFuture(null);
        }
        shared.loop.eventLoop().schedule(() -> over.complete(null), PATIENCE_MILLIS, MILLISECONDS);
        lastUpdate.whenComplete((done, failure) -> over.complete(null));
        return over;
    }

    private void change(Connection next) {
        connection = next;
        if (isShown && peer.socket().isOpen()) {
            show();
        }
        lastUpdate = updating.refresh();
    }

    private Map<String, String> metadata() {
        Map<String, String> metadata = connection.toMetadata();
        metadata.put(NamingEntries.SOCKET, kind);
        return metadata;
    }

    private static String randomName() {
        return Integer.toString(ThreadLocalRandom.current().nextInt() >>> 1, 36);
    }
}
