package dev.shardwire.bus.client;

import dev.shardwire.wire.json.RawJson;
import org.jspecify.annotations.Nullable;

/**
 * A message to publish.
 *
 * @param bus a path or an id
 * @param size above 0 for simulated data
 * @param within the highest bus that the message climbs to
 * @param key makes the application's own repeats take effect once. The client's repeats need none
 * @param stream for gateways only, which publish on behalf of players
 */
public record Publication(
        String bus,
        String topic,
        RawJson data,
        double size,
        @Nullable String within,
        @Nullable String key,
        @Nullable Stream stream) {
    /** A message's place among those of one player to one group. The router's AsyncAPI document explains the fields. */
    public record Stream(
            String owner,
            String name,
            long stamp,
            long currentAt,
            @Nullable String session,
            @Nullable Long seq,
            @Nullable Long after) {}

    public static Publication of(String bus, String topic, RawJson data) {
        return new Publication(bus, topic, data, 0, null, null, null);
    }

    public Publication withSize(double newSize) {
        return new Publication(bus, topic, data, newSize, within, key, stream);
    }

    public Publication within(String highestBus) {
        return new Publication(bus, topic, data, size, highestBus, key, stream);
    }

    public Publication withKey(@Nullable String newKey) {
        return new Publication(bus, topic, data, size, within, newKey, stream);
    }

    public Publication inStream(Stream place) {
        return new Publication(bus, topic, data, size, within, key, place);
    }
}
