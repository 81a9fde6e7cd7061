package dev.shardwire.wire.socket;

import java.time.Duration;

/**
 * @param batch whether frames that are queued together may leave as one array; always so at a client's end
 * @param maxFrameBytes the transport's cap on an incoming frame; past it the socket closes with 1009
 * @param maxUnsentBytes past it the socket closes as {@code slow-consumer}
 * @param silence how long the other end may stay silent while this end is reading
 */
public record SocketSettings(boolean batch, int maxFrameBytes, long maxUnsentBytes, Duration silence) {
    /** A client takes far more than a service does, since a message grows by its envelope and escapes. */
    public static SocketSettings forClient(Duration silence) {
        return new SocketSettings(true, 64 << 20, 64 << 20, silence);
    }
}
