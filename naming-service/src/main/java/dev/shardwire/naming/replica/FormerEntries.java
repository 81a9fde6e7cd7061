package dev.shardwire.naming.replica;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.registry.Catalog;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Room;
import java.util.Iterator;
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

    private final Map<InstanceId, Former> oldestFirst = new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);
    private int bytes;

    private record Former(Instance instance, long atMs) {
        int bytes() {
            return instance.details().sizeBytes();
        }
    }

    void add(Instance before, long nowMs) {
        if (Room.of(before.id().service()) == Room.SERVERS) {
            var former = new Former(before, nowMs);
            Former earlier = oldestFirst.put(before.id(), former);
            bytes += former.bytes() - (earlier == null ? 0 : earlier.bytes());
            trim(nowMs);
        }
    }

    List<Instance> at(long nowMs) {
        trim(nowMs);
        return oldestFirst.values().stream()
                .map(Former::instance)
                .filter(instance -> Catalog.lists(instance.id().service()))
                .toList();
    }

    private void trim(long nowMs) {
        for (Iterator<Former> all = oldestFirst.values().iterator(); all.hasNext(); ) {
            Former oldest = all.next();
            if (bytes <= MAX_BYTES && nowMs - oldest.atMs < KEPT_MS) {
                return;
            }
            bytes -= oldest.bytes();
            all.remove();
        }
    }
}
