package dev.shardwire.peer.client;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A peer that is hosted, connected or both.
 *
 * @param socket {@code object} or {@code packet}, if it is connected
 * @param gateway the id of the gateway that it is connected to
 * @param throttle {@code default} or {@code wow}, if it is hosted
 * @param ignore if it is hosted, and null in a list
 * @param inbox if it is hosted, and null in a list
 */
public record PeerInfo(
        String id,
        boolean hosted,
        boolean connected,
        @Nullable String socket,
        @Nullable String gateway,
        @Nullable String throttle,
        @Nullable List<String> ignore,
        @Nullable InboxSize inbox) {
    public record InboxSize(long messages, long bytes) {}
}
