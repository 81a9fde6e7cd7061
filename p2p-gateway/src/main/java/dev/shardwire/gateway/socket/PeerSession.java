package dev.shardwire.gateway.socket;

import dev.shardwire.server.web.socket.SocketEndpoint;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.CloseReason;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What object and packet sockets share. It runs on the state loop. */
abstract class PeerSession implements SocketEndpoint {
    private record Ready(
            String peer, boolean hosted, @Nullable String cursor) {}

    /** {@code object} or {@code packet}. */
    final String kind;

    final ConnectedPeer peer;
    final SocketSender sender;
    final SocketReceiver receiver;
    private Runnable onClosed = () -> {};

    PeerSession(String kind, ConnectedPeer peer, SocketSender sender, SocketReceiver receiver) {
        this.kind = kind;
        this.peer = peer;
        this.sender = sender;
        this.receiver = receiver;
    }

    /** Completes when nothing more is needed for {@link #begin}. */
    CompletableFuture<?> prepare(boolean hosted) {
        return CompletableFuture.completedFuture(null);
    }

    /** Also called right after {@code ready}. */
    abstract void onHostingChanged(boolean hosted);

    /** Where its inbox will stream from, if it knows. */
    @Nullable
    String inboxCursor() {
        return null;
    }

    final void begin(boolean hosted) {
        peer.socket().send(Json.frame("ready", new Ready(peer.id(), hosted, hosted ? inboxCursor() : null)));
        onHostingChanged(hosted);
        if (!hosted && inboxCursor() != null) {
            // The inbox that this peer meant to resume is gone.
            peer.socket().send(Json.frame("gap", Map.of()));
        }
    }

    /** Another connection has taken the peer's id. */
    final void supersede() {
        sender.stamps().onSuperseded();
        peer.socket().close(CloseReason.SUPERSEDED);
    }

    final void whenClosed(Runnable callback) {
        onClosed = callback;
    }

    @Override
    public void onClose(CloseReason reason) {
        receiver.leaveAll();
        onClosed.run();
    }
}
