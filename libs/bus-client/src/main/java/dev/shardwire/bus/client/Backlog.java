package dev.shardwire.bus.client;

import dev.shardwire.wire.socket.ByteQuota;
import java.util.Map;

/**
 * Bounds the memory of unanswered publishes. Those that wait for a partition have a bound of their own, so that they leave
 * room for the rest.
 */
final class Backlog {
    private static final long MAX_BYTES = 32 << 20;

    private final ByteQuota queued = new ByteQuota(MAX_BYTES);

    /** Touched only on the client's loop. */
    private long setAsideBytes;

    static int weight(Publication publication) {
        return publication.data().bytes().length + weight(publication.headers()) + ByteQuota.OVERHEAD_BYTES;
    }

    /** On any thread, so that the bound also covers the publishes on their way to the loop. */
    boolean reserve(int weight) {
        return queued.reserve(weight);
    }

    void release(int weight) {
        queued.release(weight);
    }

    /** Moves what was reserved to the other bound, if that has room. */
    boolean setAside(int weight) {
        if (setAsideBytes > MAX_BYTES) {
            return false;
        }
        setAsideBytes += weight;
        release(weight);
        return true;
    }

    void releaseSetAside(int weight) {
        setAsideBytes -= weight;
    }

    private static int weight(Map<String, String> headers) {
        return headers.isEmpty()
                ? 0
                : headers.entrySet().stream()
                        .mapToInt(header ->
                                header.getKey().length() + header.getValue().length())
                        .sum();
    }
}
