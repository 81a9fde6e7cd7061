package dev.shardwire.gateway.redis;

import dev.shardwire.gateway.delivery.ThrottleMode;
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
        @Nullable Collection<String> mailFor) {}
