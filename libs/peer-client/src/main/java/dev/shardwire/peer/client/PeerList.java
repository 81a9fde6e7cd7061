package dev.shardwire.peer.client;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.ReconnectingSocket;
import io.netty.channel.EventLoop;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The list that {@code ignore} or {@code watch} replaces, on this socket and every later one. On the client's loop. */
final class PeerList implements Standing.Owner<Set<String>> {
    final Standing<Set<String>> request;

    private final String type;
    private final Events events;
    private final Consumer<Set<String>> onGranted;
    private final Runnable onNone;

    /** @param onNone a list was refused, and there is no other to send */
    PeerList(
            String type,
            EventLoop loop,
            ReconnectingSocket socket,
            Events events,
            Consumer<Set<String>> onGranted,
            Runnable onNone) {
        this.onGranted = onGranted;
        this.type = type;
        this.events = events;
        this.onNone = onNone;
        request = new Standing<>(loop, socket, this);
    }

    void replace(List<String> peers, CompletableFuture<Void> granted) {
        Set<String> names = new LinkedHashSet<>();
        peers.forEach(peer -> names.add(Names.of("peers", peer)));
        request.set(names, granted);
    }

    boolean contains(String peer) {
        Set<String> held = request.held();
        return held != null && held.contains(peer);
    }

    @Override
    public byte[] frameOf(Set<String> peers) {
        return Json.frame(type, Map.of("peers", peers));
    }

    @Override
    public void onGranted(Set<String> peers) {
        onGranted.accept(peers);
    }

    @Override
    public void onRefused(Refusal why, boolean wasHeld) {
        if (request.isEmpty()) {
            onNone.run();
        }
        if (wasHeld) {
            events.tell(listener -> listener.onError(why));
        }
    }
}
