package dev.shardwire.peer.client;

import org.jspecify.annotations.Nullable;

/**
 * The state of a watched peer, or of a group's member that has changed.
 *
 * @param group null for a watched peer
 * @param role null for a watched peer, and for one that is no longer in the group
 */
public record Presence(
        @Nullable String group,
        String peer,
        boolean online,
        @Nullable Role role) {}
