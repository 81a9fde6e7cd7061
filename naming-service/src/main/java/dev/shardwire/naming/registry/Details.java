package dev.shardwire.naming.registry;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.wire.json.Json;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import tools.jackson.databind.ObjectWriter;

/**
 * What an owner says about an instance, encoded once.
 *
 * @param json the entry's JSON object without its epoch and revision; equal details give equal bytes
 */
public record Details(InstanceId id, byte[] json, int ttlSeconds, boolean unique) {

    private static final ObjectWriter WRITER = Json.MAPPER.writerFor(Fields.class);

    public static Details of(
            InstanceId id,
            List<String> addresses,
            SortedMap<String, String> metadata,
            Status status,
            int ttlSeconds,
            boolean unique) {
        byte[] json =
                WRITER.writeValueAsBytes(new Fields(id.service(), id.id(), addresses, metadata, status, ttlSeconds));
        return new Details(id, json, ttlSeconds, unique);
    }

    public boolean saysTheSameAs(Details other) {
        return unique == other.unique && Arrays.equals(json, other.json);
    }

    private record Fields(
            String service,
            String id,
            List<String> addresses,
            SortedMap<String, String> metadata,
            Status status,
            int ttlSeconds) {}
}
