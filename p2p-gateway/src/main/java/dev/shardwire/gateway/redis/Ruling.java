package dev.shardwire.gateway.redis;

import org.jspecify.annotations.Nullable;

/**
 * What a server has just done to a peer.
 *
 * @param group the id of the bus that a role is in
 */
public record Ruling(String peer, Kind kind, @Nullable String group) {
    public enum Kind {
        KICKED,
        BANNED,
        MADE_MEMBER,
        /** It has become a listener, or has lost its role. */
        RESTRICTED
    }
}
