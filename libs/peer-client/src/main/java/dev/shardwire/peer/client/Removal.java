package dev.shardwire.peer.client;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Why a server has removed this peer.
 *
 * @param code {@code kicked} or {@code banned}
 * @param reason the server's text for the player, which may be empty
 * @param until when the ban ends, if it does
 */
public record Removal(String code, String reason, @Nullable Instant until) {}
