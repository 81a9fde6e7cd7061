package dev.shardwire.gateway.delivery;

import org.jspecify.annotations.Nullable;

/**
 * A hosted peer's request, for the gateway that its sends leave from.
 *
 * @param latestStamp the one that its socket gave it, or the {@link StampClock#limit} of a POST
 * @param waitMillis after which the state so far is the answer; null to wait for the outcome
 */
public record Post(
        SendRequest request,
        ThrottleMode throttle,
        long latestStamp,
        @Nullable Long waitMillis) {}
