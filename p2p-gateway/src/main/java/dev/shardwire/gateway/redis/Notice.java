package dev.shardwire.gateway.redis;

import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.wire.json.Json;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * An entry of the log.
 *
 * @param peer was hosted or changed if there is a {@code throttle}, and otherwise removed
 * @param mailFor the inboxes that may have grown
 */
record Notice(
        @Nullable String peer,
        @Nullable ThrottleMode throttle,
        @Nullable Collection<String> mailFor,
        @Nullable Ruling ruling) {
    static Notice ofRemoval(String peer) {
        return new Notice(peer, null, null, null);
    }

    static Notice ofMail(Collection<String> targets) {
        return new Notice(null, null, targets, null);
    }

    static byte[] of(Ruling ruling) {
        return Json.bytes(new Notice(null, null, null, ruling));
    }
}
