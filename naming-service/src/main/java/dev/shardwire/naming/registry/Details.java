package dev.shardwire.naming.registry;

import static dev.shardwire.wire.json.JsonStrings.escape;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Status;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * What an owner says about an instance, encoded once.
 *
 * @param json the entry's JSON object without its epoch and revision; equal details give equal bytes
 * @param eureka what a Eureka client said that the entry has no place for, as JSON; null for any other owner
 * @param sizeBytes what it counts for towards the limits. Kept here, since the JSON of a replaced entry is seldom in the processor's cache
 */
public record Details(
        InstanceId id,
        byte[] json,
        int ttlSeconds,
        boolean unique,
        @Nullable String eureka,
        int sizeBytes) {
    /** From the opening quote of the status to the end: its two, and the two of {@code ttlSeconds}. */
    private static final int QUOTES_FROM_STATUS = 4;

    public Details(InstanceId id, byte[] json, int ttlSeconds, boolean unique, @Nullable String eureka) {
        this(id, json, ttlSeconds, unique, eureka, json.length + (eureka == null ? 0 : eureka.getBytes(UTF_8).length));
    }

    /** Redis stores these bytes, and a renewal is recognised by them. Data binding would cost a tenth of a write. */
    public static Details of(
            InstanceId id,
            List<String> addresses,
            SortedMap<String, String> metadata,
            Status status,
            int ttlSeconds,
            boolean unique) {
        StringBuilder json = new StringBuilder(256);
        addQuoted(json.append("{\"service\":"), id.service());
        addQuoted(json.append(",\"id\":"), id.id());
        json.append(",\"addresses\":[");
        addresses.forEach(address -> addQuoted(nextItem(json), address));
        json.append("],\"metadata\":{");
        metadata.forEach(
                (key, value) -> addQuoted(addQuoted(nextItem(json), key).append(':'), value));
        json.append("},\"status\":\"").append(status.name().toLowerCase(Locale.ROOT));
        json.append("\",\"ttlSeconds\":").append(ttlSeconds).append('}');
        return new Details(id, json.toString().getBytes(UTF_8), ttlSeconds, unique, null);
    }

    public boolean saysTheSameAs(Details other) {
        return sizeBytes == other.sizeBytes
                && unique == other.unique
                && Arrays.equals(json, other.json)
                && Objects.equals(eureka, other.eureka);
    }

    public Details withEureka(String fields) {
        return new Details(id, json, ttlSeconds, unique, fields);
    }

    /** Keeps what a read of the entry does not show, and so a copy of it lacks. */
    Details withUnshownOf(Details held, boolean namesUnique) {
        String fields = Arrays.equals(json, held.json) ? held.eureka : null;
        return new Details(id, json, ttlSeconds, namesUnique ? unique : held.unique, fields);
    }

    /** Where in the JSON the text of the status begins. */
    int statusAt() {
        int at = json.length;
        for (int quotes = 0; quotes < QUOTES_FROM_STATUS; ) {
            quotes += json[--at] == '"' ? 1 : 0;
        }
        return at + 1;
    }

    private static StringBuilder addQuoted(StringBuilder json, String text) {
        return json.append('"').append(escape(text)).append('"');
    }

    /** Adds a comma, unless the array or object has just been opened. */
    private static StringBuilder nextItem(StringBuilder json) {
        return json.charAt(json.length() - 1) == '"' ? json.append(',') : json;
    }
}
