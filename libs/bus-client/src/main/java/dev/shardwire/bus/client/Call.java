package dev.shardwire.bus.client;

import dev.shardwire.wire.call.Calls;
import dev.shardwire.wire.json.Headers;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A call to make.
 *
 * @param bus a path or an id
 * @param within the highest bus that the call climbs to
 * @param timeout from 1 ms to 60 s. It includes any wait for a connection
 */
public record Call(
        String bus,
        String topic,
        RawJson data,
        @Nullable String within,
        Map<String, String> headers,
        Duration timeout) {
    private record Fields(
            String bus,
            String topic,
            @Nullable String within,
            @Nullable Map<String, String> headers) {}

    public Call {
        Calls.checkTimeout(timeout);
        headers = Headers.copyOf(headers);
    }

    public static Call of(String bus, String topic, RawJson data) {
        return new Call(bus, topic, data, null, Map.of(), Calls.DEFAULT_TIMEOUT);
    }

    public Call within(String highestBus) {
        return new Call(bus, topic, data, highestBus, headers, timeout);
    }

    public Call withHeaders(Map<String, String> newHeaders) {
        return new Call(bus, topic, data, within, newHeaders, timeout);
    }

    public Call withTimeout(Duration limit) {
        return new Call(bus, topic, data, within, headers, limit);
    }

    byte[] fields() {
        return Json.withData(Json.bytes(new Fields(bus, topic, within, Headers.field(headers))), data);
    }
}
