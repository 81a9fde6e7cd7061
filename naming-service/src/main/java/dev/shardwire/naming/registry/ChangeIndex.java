package dev.shardwire.naming.registry;

import dev.shardwire.naming.protocol.InstanceId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Each instance at its latest change, chained in order of revision: a change costs the same in a registry of any size, and
 * a delta only what it holds.
 */
final class ChangeIndex {
    private final Map<InstanceId, Change> byId = new HashMap<>();
    private @Nullable Change newest;

    /** A load brings the changes in any order. */
    private boolean inOrder = true;

    private static final class Change {
        final InstanceId id;
        long revision;

        @Nullable
        Change older;

        @Nullable
        Change newer;

        Change(InstanceId id) {
            this.id = id;
        }
    }

    void put(InstanceId id, long revision) {
        Change change = byId.computeIfAbsent(id, Change::new);
        unlink(change);
        change.revision = revision;
        append(change);
    }

    void remove(InstanceId id) {
        Change change = byId.remove(id);
        if (change != null) {
            unlink(change);
        }
    }

    /** Oldest first. */
    List<InstanceId> since(long revision) {
        if (!inOrder) {
            inOrder = true;
            newest = null;
            byId.values().stream()
                    .sorted(Comparator.comparingLong(change -> change.revision))
                    .forEachOrdered(this::append);
        }
        List<InstanceId> ids = new ArrayList<>();
        for (Change change = newest; change != null && change.revision > revision; change = change.older) {
            ids.add(change.id);
        }
        Collections.reverse(ids);
        return ids;
    }

    private void append(Change change) {
        change.older = newest;
        change.newer = null;
        if (newest != null) {
            newest.newer = change;
            inOrder &= newest.revision < change.revision;
        }
        newest = change;
    }

    private void unlink(Change change) {
        if (change.older != null) {
            change.older.newer = change.newer;
        }
        if (change.newer != null) {
            change.newer.older = change.older;
        } else if (change.equals(newest)) {
            newest = change.older;
        }
    }
}
