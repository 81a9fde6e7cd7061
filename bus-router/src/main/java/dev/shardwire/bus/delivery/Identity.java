package dev.shardwire.bus.delivery;

import org.jspecify.annotations.Nullable;

/**
 * Who is behind a subscription or a responder, as an operator is told.
 *
 * @param client the kind of its connection
 * @param subject of its token
 * @param clientId of an MQTT client
 */
public record Identity(
        String client, @Nullable String subject, @Nullable String clientId) {
    /** A pattern on some bus. Its identity is null if it is on another router. */
    public record Listening(String pattern, @Nullable Identity who, boolean takesCalls) {}

    public static Identity socket(@Nullable String subject) {
        return new Identity("socket", subject, null);
    }

    public static Identity feed(@Nullable String subject) {
        return new Identity("feed", subject, null);
    }

    public static Identity mqtt(@Nullable String subject, String clientId) {
        return new Identity("mqtt", subject, clientId);
    }
}
