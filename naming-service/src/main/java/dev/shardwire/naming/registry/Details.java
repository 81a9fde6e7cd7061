package dev.shardwire.naming.registry;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.wire.json.Json;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What an owner says about an instance, encoded once.
 *
 * @param json the entry's JSON object without its epoch and revision; equal details give equal bytes
 */
public record Details(InstanceId id, byte[] json, int ttlSeconds, boolean unique) {

    public static Details of(Registration registration, int ttlSeconds) {
        Fields fields = new Fields(
                registration.service(),
                registration.id(),
                registration.addresses(),
                new TreeMap<>(registration.metadata()),
                registration.status(),
                ttlSeconds);
        return new Details(registration.instanceId(), Json.bytes(fields), ttlSeconds, registration.unique());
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
