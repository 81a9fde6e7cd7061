package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.GatewaySettings;
import org.springframework.stereotype.Component;

/** Bounds the messages that wait for all sockets together, refusing first those for sockets that are behind. */
@Component
final class Unwritten {
    private static final int MODEST_BYTES = 16 * 1024;

    private final long maxBytes;
    private long bytes;

    Unwritten(GatewaySettings settings) {
        maxBytes = settings.maxUnwrittenSize().toBytes();
    }

    /** @param behindBytes what this socket has yet to write */
    boolean admit(int messageBytes, long behindBytes) {
        boolean admitted = bytes < maxBytes / 2
                || (bytes < maxBytes && behindBytes <= MODEST_BYTES)
                || behindBytes + messageBytes <= MODEST_BYTES;
        if (admitted) {
            bytes += messageBytes;
        }
        return admitted;
    }

    void release(int messageBytes) {
        bytes -= messageBytes;
    }
}
