package dev.shardwire.wire.json;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message's headers as the clients hold them: a map that keeps its order and cannot be changed. */
public final class Headers {
    private Headers() {}

    public static Map<String, String> copyOf(Map<String, String> headers) {
        if (headers.isEmpty()) {
            return Map.of();
        }
        Map<String, String> copy = new LinkedHashMap<>();
        headers.forEach((name, value) ->
                copy.put(requireNonNull(name, "a header's name"), requireNonNull(value, "a header's value")));
        return Collections.unmodifiableMap(copy);
    }

    public static Map<String, String> of(Frame frame) {
        return frame.has("headers") ? read(frame) : Map.of();
    }

    /** As a frame's field, which is left out if there are none. */
    public static @Nullable Map<String, String> field(Map<String, String> headers) {
        return headers.isEmpty() ? null : headers;
    }

    @SuppressWarnings("unchecked")
    private static Map<String, String> read(Frame frame) {
        return Collections.unmodifiableMap(frame.get("headers", Map.class, Map.of()));
    }
}
