package dev.shardwire.naming.protocol;

import static java.util.stream.Collectors.toUnmodifiableMap;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A registered instance.
 *
 * @param status the one that counts: the override if there is one, or else the owner's
 * @param statusOverride {@code DRAINING} while an operator has drained it, and otherwise null
 * @param ownStatus what its owner says; null unless there is an override
 * @param ttlSeconds its lease; 0 if it lives as long as a socket's session, or for ever
 * @param epoch the epoch in which it was last written
 * @param revision the revision at which it was last written
 */
public record Entry(
        String service,
        String id,
        List<String> addresses,
        Map<String, String> metadata,
        Status status,
        @Nullable Status statusOverride,
        @Nullable Status ownStatus,
        int ttlSeconds,
        String epoch,
        long revision) {

    public Entry {
        addresses = List.copyOf(addresses);
        metadata = Map.copyOf(metadata);
    }

    /** An entry without an override. */
    public Entry(
            String service,
            String id,
            List<String> addresses,
            Map<String, String> metadata,
            Status status,
            int ttlSeconds,
            String epoch,
            long revision) {
        this(service, id, addresses, metadata, status, null, null, ttlSeconds, epoch, revision);
    }

    /** An equal entry that has its texts in common with others. The entries of a gateway's players differ in little. */
    Entry sharingTexts() {
        return new Entry(
                service.intern(),
                id,
                addresses.stream().map(String::intern).toList(),
                metadata.entrySet().stream()
                        .collect(toUnmodifiableMap(
                                pair -> pair.getKey().intern(),
                                pair -> pair.getValue().intern())),
                status,
                statusOverride,
                ownStatus,
                ttlSeconds,
                epoch.intern(),
                revision);
    }

    public InstanceId instanceId() {
        return new InstanceId(service, id);
    }

    /** Whether a caller would reach and treat the instance in the same way, whenever each was written. */
    public boolean saysTheSameAs(Entry other) {
        return addresses.equals(other.addresses)
                && metadata.equals(other.metadata)
                && status == other.status
                && statusOverride == other.statusOverride
                && ownStatus == other.ownStatus;
    }
}
