package dev.shardwire.naming.registry;

import static dev.shardwire.wire.json.JsonStrings.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Status;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;

/**
 * What an owner says about an instance, encoded once.
 *
 * @param json the entry's JSON object without its epoch and revision; equal details give equal bytes
 */
public record Details(InstanceId id, byte[] json, int ttlSeconds, boolean unique) {

    /** Redis stores these bytes, and a renewal is recognised by them. Data binding would cost a tenth of a write. */
    public static Details of(
            InstanceId id,
            List<String> addresses,
            SortedMap<String, String> metadata,
            Status status,
            int ttlSeconds,
            boolean unique) {
        StringBuilder json = new StringBuilder(256);
        json.append("{\"service\":").append(quote(id.service()));
        json.append(",\"id\":").append(quote(id.id()));
        json.append(",\"addresses\":[");
        addresses.forEach(address -> nextItem(json).append(quote(address)));
        json.append("],\"metadata\":{");
        metadata.forEach(
                (key, value) -> nextItem(json).append(quote(key)).append(':').append(quote(value)));
        json.append("},\"status\":\"").append(status.name().toLowerCase(Locale.ROOT));
        json.append("\",\"ttlSeconds\":").append(ttlSeconds).append('}');
        return new Details(id, json.toString().getBytes(UTF_8), ttlSeconds, unique);
    }

    public boolean saysTheSameAs(Details other) {
        return unique == other.unique && Arrays.equals(json, other.json);
    }

    /** Adds a comma, unless the array or object has just been opened. */
    private static StringBuilder nextItem(StringBuilder json) {
        return json.charAt(json.length() - 1) == '"' ? json.append(',') : json;
    }
}
