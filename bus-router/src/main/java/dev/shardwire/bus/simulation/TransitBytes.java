package dev.shardwire.bus.simulation;

import java.util.HashMap;
import java.util.Map;

/** What simulated messages weigh, in all and by owner. */
final class TransitBytes {
    private final Map<String, Long> bytesByOwner = new HashMap<>();
    private long bytes;

    void add(String owner, long change) {
        bytes += change;
        bytesByOwner.merge(owner, change, (held, more) -> held + more == 0 ? null : held + more);
    }

    void addAll(TransitBytes other) {
        other.bytesByOwner.forEach(this::add);
    }

    long bytes() {
        return bytes;
    }

    long bytesOf(String owner) {
        return bytesByOwner.getOrDefault(owner, 0L);
    }
}
