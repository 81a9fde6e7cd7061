package dev.shardwire.wire.socket;

import java.time.Duration;

/**
 * @param isService whether this is the service's end, whose frames need no mask
 * @param batchBytes the most that the other end takes as one array of frames; 0 if it takes none, which only a client may ask
 * @param maxFrameBytes the transport's cap on an incoming frame; past it the socket closes with 1009
 * @param maxUnsentBytes past it the socket closes as {@code slow-consumer}
 * @param silence how long the other end may stay silent while this end is reading
 */
public record SocketSettings(
        boolean isService, int batchBytes, int maxFrameBytes, long maxUnsentBytes, Duration silence) {
    /** Of a handshake's answer: the most bytes that a frame to the service may have. */
    public static final String LIMIT_HEADER = "Shardwire-Max-Bytes";

    /** A client takes far more than a service does, since a message grows by its envelope and escapes. */
    public static final int CLIENT_MAX_BYTES = 64 << 20;

    static SocketSettings forClient(int serviceMaxBytes, Duration silence) {
        return new SocketSettings(false, serviceMaxBytes, CLIENT_MAX_BYTES, CLIENT_MAX_BYTES, silence);
    }
}
