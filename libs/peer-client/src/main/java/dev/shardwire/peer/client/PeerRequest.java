package dev.shardwire.peer.client;

import dev.shardwire.wire.json.RawJson;
import java.time.Duration;

/**
 * A call as its responder gets it.
 *
 * @param sender the caller's id, which the gateway vouches for
 * @param expiresIn how long the caller was still certain to wait when the handler started
 */
public record PeerRequest(String sender, String prefix, RawJson data, Duration expiresIn) {}
