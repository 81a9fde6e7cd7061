package dev.shardwire.naming.replica;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.registry.Catalog;
import dev.shardwire.naming.registry.Instance;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What servers' entries were before their latest change or removal, for three minutes as in Eureka. Some of its clients
 * know an instance only by its address, which no tombstone has.
 */
final class FormerEntries {
    private static final long KEPT_MS = 180_000;
    private static final int MAX_BYTES = 1 << 20;

    private final Map<InstanceId, Former> oldestFirst = new LinkedHashMap<>();
    private int bytes;

    private record Former(Instance instance, long atMs) {}

    void add(Instance before, long nowMs) {
        if (Catalog.lists(before.id().service())) {
            remove(before.id());
            oldestFirst.put(before.id(), new Former(before, nowMs));
            bytes += before.details().sizeBytes();
            trim(nowMs);
        }
    }

    List<Instance> at(long nowMs) {
        trim(nowMs);
        return oldestFirst.values().stream().map(Former::instance).toList();
    }

    private void trim(long nowMs) {
        while (!oldestFirst.isEmpty()) {
            Former oldest = oldestFirst.values().iterator().next();
            if (bytes <= MAX_BYTES && nowMs - oldest.atMs() < KEPT_MS) {
                return;
            }
            remove(oldest.instance().id());
        }
    }

    private void remove(InstanceId id) {
        Former former = oldestFirst.remove(id);
        if (former != null) {
            bytes -= former.instance().details().sizeBytes();
        }
    }
}
