package dev.shardwire.peer.client;

import dev.shardwire.wire.socket.ReconnectingSocket;
import io.netty.channel.EventLoop;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** The watched peers. Each new socket and each new list brings all their states, of which only the changes are told. */
final class Watch {
    final PeerList peers;

    private final Events events;
    private final Map<String, Boolean> told = new HashMap<>();

    Watch(EventLoop loop, ReconnectingSocket socket, Events events) {
        this.events = events;
        peers = new PeerList(
                "watch", loop, socket, events, granted -> told.keySet().retainAll(granted), told::clear);
    }

    void onPresence(Presence state) {
        boolean isNews = !Objects.equals(told.get(state.peer()), state.online());
        if (isNews && events.tellIfRoom(0, listener -> listener.onPresence(state))) {
            told.put(state.peer(), state.online());
        }
    }
}
