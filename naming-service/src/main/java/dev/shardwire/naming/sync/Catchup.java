package dev.shardwire.naming.sync;

import static java.util.Objects.requireNonNull;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.naming.registry.Room;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What brings a client from the cursor that it presented to this one. */
public record Catchup(Sync.Mode mode, Cursor cursor, List<Instance> entries, List<Tombstone> tombstones) {

    public static Catchup since(@Nullable Cursor presented, Registry registry, Watch watch) {
        if (presented == null
                || !registry.hasReached(presented)
                || !registry.remembersSince(presented.revision(), watch.rooms())) {
            return new Catchup(
                    Sync.Mode.SNAPSHOT,
                    registry.cursor(),
                    watch.instancesIn(registry).toList(),
                    List.of());
        }
        Catchup delta = emptyDelta(registry);
        for (Room room : watch.rooms()) {
            for (InstanceId id : registry.changedSince(presented.revision(), room)) {
                if (watch.covers(id.service())) {
                    delta.add(id, registry);
                }
            }
        }
        return delta;
    }

    public boolean isEmptyDelta() {
        return mode == Sync.Mode.DELTA && entries.isEmpty() && tombstones.isEmpty();
    }

    int size() {
        return entries.size() + tombstones.size();
    }

    static Catchup emptyDelta(Registry registry) {
        return new Catchup(Sync.Mode.DELTA, registry.cursor(), new ArrayList<>(), new ArrayList<>());
    }

    void add(InstanceId changed, Registry registry) {
        Instance instance = registry.find(changed);
        if (instance != null) {
            entries.add(instance);
        } else {
            tombstones.add(requireNonNull(registry.tombstone(changed)));
        }
    }
}
