package dev.shardwire.naming.registry;

import dev.shardwire.naming.protocol.Registration;
import java.util.TreeMap;

/** Lets tests describe an entry with the client's short builder. */
public final class TestDetails {
    private TestDetails() {}

    public static Details of(Registration registration, int ttlSeconds) {
        return Details.of(
                registration.instanceId(),
                registration.addresses(),
                new TreeMap<>(registration.metadata()),
                registration.status(),
                ttlSeconds,
                registration.unique());
    }
}
