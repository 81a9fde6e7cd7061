package dev.shardwire.gateway.api;

import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.gateway.redis.HostedPeers;
import dev.shardwire.gateway.routing.NamingEntries;
import dev.shardwire.naming.protocol.Entry;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

@Schema(name = "Peer")
record PeerView(
        String id,
        boolean hosted,
        boolean connected,

        @Schema(
                description = "If it is connected",
                allowableValues = {"object", "packet"})
        @Nullable
        String socket,

        @Schema(description = "The id of the gateway that it is connected to") @Nullable
        String gateway,

        @Schema(description = "If it is hosted") @Nullable ThrottleMode throttle,

        @Schema(description = "If it is hosted; left out of lists") @Nullable
        List<String> ignore,

        @Schema(description = "If it is hosted; left out of lists") @Nullable
        InboxSize inbox) {
    record InboxSize(long messages, long bytes) {}

    static PeerView of(String id, @Nullable ThrottleMode hostedThrottle, Optional<Entry> connection) {
        Map<String, String> metadata = connection.map(Entry::metadata).orElse(Map.of());
        return new PeerView(
                id,
                hostedThrottle != null,
                connection.isPresent(),
                metadata.get(NamingEntries.SOCKET),
                metadata.get(NamingEntries.GATEWAY),
                hostedThrottle,
                null,
                null);
    }

    PeerView with(HostedPeers.Details details) {
        InboxSize size = new InboxSize(details.inboxMessages(), details.inboxBytes());
        return new PeerView(id, true, connected, socket, gateway, details.throttle(), details.ignore(), size);
    }
}
