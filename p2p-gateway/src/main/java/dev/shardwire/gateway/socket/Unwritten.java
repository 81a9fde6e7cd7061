package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.server.web.replica.LimitSettings;
import java.util.IdentityHashMap;
import org.springframework.stereotype.Component;

/** Bounds the messages that wait for all sockets and feeds together, refusing first those for readers that are behind. */
@Component
public final class Unwritten {
    private static final int MODEST_BYTES = 16 * 1024;

    private final long maxBytes;
    private final long maxSocketBytes;
    /** How many sockets have yet to write each group message. */
    private final IdentityHashMap<Object, Integer> shared = new IdentityHashMap<>();

    private long bytes;

    Unwritten(GatewaySettings settings, LimitSettings limits) {
        maxBytes = settings.maxUnwrittenSize().toBytes();
        // Well short of closing it, or any sender could have a player on a slow link disconnected.
        maxSocketBytes = limits.maxUnsentSize().toBytes() / 2;
    }

    /** @param behindBytes what this socket has yet to write */
    boolean admits(int messageBytes, long behindBytes) {
        return (bytes < maxBytes / 2 && behindBytes < maxSocketBytes)
                || (bytes < maxBytes && behindBytes <= MODEST_BYTES)
                || isModest(messageBytes, behindBytes);
    }

    /** So little that every socket may hold it uncounted. */
    static boolean isModest(int messageBytes, long behindBytes) {
        return behindBytes + messageBytes <= MODEST_BYTES;
    }

    /** The most that an inbox's page may hold, for a socket that has written the one before. */
    int pageRoomBytes() {
        return pageRoomBytes(0);
    }

    /** The same, for a reader that has yet to take this much. */
    public int pageRoomBytes(long behindBytes) {
        return admits(Integer.MAX_VALUE, behindBytes) ? Integer.MAX_VALUE : MODEST_BYTES;
    }

    public void take(int messageBytes) {
        bytes += messageBytes;
    }

    public void release(int messageBytes) {
        bytes -= messageBytes;
    }

    /** Admits and takes frames that many sockets share. They count once, until the last one releases them. */
    boolean share(Object frames, int messageBytes, long behindBytes) {
        boolean counted = shared.containsKey(frames);
        if (!(counted && behindBytes <= MODEST_BYTES) && !admits(messageBytes, behindBytes)) {
            return false;
        }
        shared.merge(frames, 1, Integer::sum);
        bytes += counted ? 0 : messageBytes;
        return true;
    }

    void unshare(Object frames, int messageBytes) {
        if (shared.computeIfPresent(frames, (same, holders) -> holders == 1 ? null : holders - 1) == null) {
            bytes -= messageBytes;
        }
    }
}
