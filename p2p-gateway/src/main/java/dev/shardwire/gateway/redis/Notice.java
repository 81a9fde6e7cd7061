package dev.shardwire.gateway.redis;

import dev.shardwire.gateway.delivery.ThrottleMode;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * An entry of the log.
 *
 * @param peer was hosted or changed if there is a {@code throttle}, and otherwise removed
 * @param mailFor the inboxes that may have grown
 * @param member has got, changed or lost its role in the bus whose id is {@code group}
 */
record Notice(
        @Nullable String peer,
        @Nullable ThrottleMode throttle,
        @Nullable Collection<String> mailFor,
        @Nullable String banned,
        @Nullable String member,
        @Nullable String group) {
    static Notice ofRemoval(String peer) {
        return new Notice(peer, null, null, null, null, null);
    }

    static Notice ofMail(Collection<String> targets) {
        return new Notice(null, null, targets, null, null, null);
    }

    static Notice ofBan(String peer) {
        return new Notice(null, null, null, peer, null, null);
    }

    static Notice ofRole(String peer, String busId) {
        return new Notice(null, null, null, null, peer, busId);
    }
}
