package dev.shardwire.peer.client;

import dev.shardwire.wire.call.Calls;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;

/**
 * A call to make.
 *
 * @param target a peer's id, or the path of a bus whose servers serve {@code p2p.request}
 * @param timeout from 1 ms to 60 s. It includes any wait for a connection
 */
public record PeerCall(String target, String prefix, RawJson data, Duration timeout) {
    private record Fields(String target, String prefix, RawJson data) {}

    public PeerCall {
        Calls.checkTimeout(timeout);
    }

    public static PeerCall of(String target, String prefix, RawJson data) {
        return new PeerCall(target, prefix, data, Calls.DEFAULT_TIMEOUT);
    }

    public PeerCall withTimeout(Duration limit) {
        return new PeerCall(target, prefix, data, limit);
    }

    byte[] fields() {
        return Json.bytes(new Fields(target, prefix, data.checked()));
    }
}
