package dev.shardwire.peer.client;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A peer's ban.
 *
 * @param id the peer's
 * @param until null if it never ends
 */
public record Ban(String id, String reason, @Nullable Instant until) {}
