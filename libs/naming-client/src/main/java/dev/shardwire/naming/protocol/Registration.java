package dev.shardwire.naming.protocol;

import java.util.List;
import java.util.Map;

/**
 * What an instance says about itself.
 *
 * @param addresses each {@code host:port} or a URI
 * @param unique whether it must be the only instance of its service
 */
public record Registration(
        String service,
        String id,
        List<String> addresses,
        Map<String, String> metadata,
        Status status,
        boolean unique) {

    public Registration {
        addresses = List.copyOf(addresses);
        metadata = Map.copyOf(metadata);
    }

    public static Registration of(String service, String id, String... addresses) {
        return new Registration(service, id, List.of(addresses), Map.of(), Status.UP, false);
    }

    public Registration withMetadata(Map<String, String> newMetadata) {
        return new Registration(service, id, addresses, newMetadata, status, unique);
    }

    public Registration withStatus(Status newStatus) {
        return new Registration(service, id, addresses, metadata, newStatus, unique);
    }

    public Registration asUnique() {
        return new Registration(service, id, addresses, metadata, status, true);
    }

    public InstanceId instanceId() {
        return new InstanceId(service, id);
    }
}
