package dev.shardwire.wire.socket;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.json.Json;
import java.net.URLEncoder;
import org.jspecify.annotations.Nullable;

/** A URL of a service's REST API, and the requests that can be made of it. */
public record Endpoint(String path) {
    public Endpoint item(String name) {
        return new Endpoint(path + "/" + escape(name));
    }

    /** Adds a query parameter, unless it is null. */
    public Endpoint with(String name, @Nullable Object value) {
        String separator = path.contains("?") ? "&" : "?";
        return value == null ? this : new Endpoint(path + separator + name + "=" + escape(value.toString()));
    }

    public RestCalls.Request get() {
        return new RestCalls.Request("GET", path, null, /* isRepeatable= */ true);
    }

    /** A repeat could delete what was made in between. */
    public RestCalls.Request delete() {
        return new RestCalls.Request("DELETE", path, null, /* isRepeatable= */ false);
    }

    public RestCalls.Request once(String method, Object body) {
        return new RestCalls.Request(method, path, Json.bytes(body), /* isRepeatable= */ false);
    }

    public RestCalls.Request repeatable(String method, Object body) {
        return new RestCalls.Request(method, path, Json.bytes(body), /* isRepeatable= */ true);
    }

    private static String escape(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
