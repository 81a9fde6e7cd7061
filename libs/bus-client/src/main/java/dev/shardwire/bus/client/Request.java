package dev.shardwire.bus.client;

import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A call as its responder gets it.
 *
 * @param sender the path of the bus that it was made on
 * @param subject the {@code sub} of the caller's token, which the router vouches for
 * @param expiresIn how long the caller was still certain to wait when the handler started
 */
public record Request(
        String topic,
        String sender,
        @Nullable String subject,
        Map<String, String> headers,
        RawJson data,
        Duration expiresIn) {}
