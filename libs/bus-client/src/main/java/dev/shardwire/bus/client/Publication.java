package dev.shardwire.bus.client;

import dev.shardwire.wire.json.Headers;
import dev.shardwire.wire.json.RawJson;
import dev.shardwire.wire.socket.ByteQuota;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message to publish.
 *
 * @param bus a path or an id
 * @param size above 0 for simulated data
 * @param within the highest bus that the message climbs to
 * @param key makes the application's own repeats take effect once. The client's repeats need none
 * @param stream for gateways only, which publish on behalf of players
 * @param retain how many of the topic's last values to keep, or 0
 * @param replaces the slot of a transient message
 */
public record Publication(
        String bus,
        String topic,
        RawJson data,
        double size,
        @Nullable String within,
        @Nullable String key,
        @Nullable Stream stream,
        Map<String, String> headers,
        int retain,
        boolean isTransient,
        @Nullable String replaces) {
    /** A message's place among those of one player to one group. The router's AsyncAPI document explains the fields. */
    public record Stream(
            String owner,
            String name,
            long stamp,
            long currentAt,
            @Nullable String session,
            @Nullable Long seq,
            @Nullable Long after) {}

    public Publication {
        headers = Headers.copyOf(headers);
    }

    public Publication(
            String bus, String topic, RawJson data, double size, @Nullable String within, @Nullable String key) {
        this(bus, topic, data, size, within, key, null, Map.of(), 0, false, null);
    }

    public static Publication of(String bus, String topic, RawJson data) {
        return new Publication(bus, topic, data, 0, null, null);
    }

    public Publication withSize(double newSize) {
        return new Publication(bus, topic, data, newSize, within, key, stream, headers, retain, isTransient, replaces);
    }

    public Publication within(String highestBus) {
        return new Publication(bus, topic, data, size, highestBus, key, stream, headers, retain, isTransient, replaces);
    }

    public Publication withKey(@Nullable String newKey) {
        return new Publication(bus, topic, data, size, within, newKey, stream, headers, retain, isTransient, replaces);
    }

    public Publication inStream(Stream place) {
        return new Publication(bus, topic, data, size, within, key, place, headers, retain, isTransient, replaces);
    }

    public Publication withHeaders(Map<String, String> newHeaders) {
        return new Publication(bus, topic, data, size, within, key, stream, newHeaders, retain, isTransient, replaces);
    }

    /** Keeps the topic's last values on its bus, up to 1,000, for subscribers that come later. */
    public Publication retain(int count) {
        return new Publication(bus, topic, data, size, within, key, stream, headers, count, isTransient, replaces);
    }

    /** It is stored nowhere, and arrives at most once. */
    public Publication asTransient() {
        return new Publication(bus, topic, data, size, within, key, stream, headers, retain, true, replaces);
    }

    /** It is transient, and replaces this client's last one in the slot wherever that still waits for a slow reader. */
    public Publication replacing(String slot) {
        return new Publication(bus, topic, data, size, within, key, stream, headers, retain, true, slot);
    }

    /** About how much memory it holds on to until it is answered. */
    int weight() {
        int weight = data.bytes().length + ByteQuota.OVERHEAD_BYTES;
        for (Map.Entry<String, String> header : headers.entrySet()) {
            weight += header.getKey().length() + header.getValue().length();
        }
        return weight;
    }
}
