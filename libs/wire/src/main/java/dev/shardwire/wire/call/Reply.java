package dev.shardwire.wire.call;

import dev.shardwire.wire.json.Headers;
import dev.shardwire.wire.json.RawJson;
import java.util.Map;

/** What a call's responder answered. A handler returns one only to add headers. */
public record Reply(RawJson data, Map<String, String> headers) {
    public Reply {
        headers = Headers.copyOf(headers);
    }
}
