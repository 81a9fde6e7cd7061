package dev.shardwire.gateway.api;

import dev.shardwire.gateway.socket.Unwritten;
import java.util.HashMap;
import java.util.Map;
import org.springframework.stereotype.Component;

/**
 * Counts the pages that feeds have yet to write among the gateway's {@link Unwritten} bytes. All the feeds of one inbox
 * count as one socket, so that no peer can take the whole budget by opening many. Use it on the state loop.
 */
@Component
final class UnreadPages {
    private final Unwritten unwritten;
    private final Map<String, Long> bytesByPeer = new HashMap<>();

    UnreadPages(Unwritten unwritten) {
        this.unwritten = unwritten;
    }

    int roomBytes(String peer) {
        return unwritten.pageRoomBytes(bytesByPeer.getOrDefault(peer, 0L));
    }

    void take(String peer, int bytes) {
        bytesByPeer.merge(peer, (long) bytes, Long::sum);
        unwritten.take(bytes);
    }

    void release(String peer, int bytes) {
        bytesByPeer.computeIfPresent(peer, (same, held) -> held == bytes ? null : held - bytes);
        unwritten.release(bytes);
    }
}
