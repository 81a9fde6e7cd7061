package dev.shardwire.bus.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Json;
import java.util.LinkedHashMap;
import java.util.Map;

/** The {@code headers} of a message, as they were sent. */
public final class Headers extends LinkedHashMap<String, String> {
    private static final long serialVersionUID = 1;
    private static final int MAX_BYTES = 4096;

    /** As a JSON object; empty if the frame has none. */
    static String read(Frame frame) {
        if (!frame.has("headers")) {
            return "";
        }
        return toJson(frame.get("headers", Headers.class, new Headers()));
    }

    /** Empty if there are none. Refuses them if they are too large. */
    public static String toJson(Map<String, String> headers) {
        int bytes = 0;
        for (Map.Entry<String, String> header : headers.entrySet()) {
            bytes += (header.getKey() + header.getValue()).getBytes(UTF_8).length;
        }
        if (bytes > MAX_BYTES) {
            throw Refusal.tooLarge(
                    "The names and values of 'headers' may have " + MAX_BYTES + " bytes in all, not " + bytes + ".");
        }
        return headers.isEmpty() ? "" : new String(Json.bytes(headers), UTF_8);
    }
}
