package dev.shardwire.naming.client;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Sync;
import dev.shardwire.naming.protocol.Tombstone;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The client's rules: syncs, connection events and elapsed time go in, net changes come out. It does no I/O and reads
 * no clock. Its methods are synchronized so that a reader never sees half of a sync.
 */
public final class RegistryView implements View {
    private final Map<String, Map<String, Entry>> entries = new HashMap<>();
    private final Map<String, List<Entry>> sortedInstances = new HashMap<>();

    /** The entries last heard of under an earlier epoch. All others were heard of under the cursor's. */
    private final Map<InstanceId, Entry> unconfirmed = new LinkedHashMap<>();

    private final List<Sync> parts = new ArrayList<>();
    private @Nullable Cursor cursor;
    private boolean current;
    private long graceMs;
    private long graceSpentMs;

    /** Takes a sync, or one part of it. */
    public synchronized List<Change> onSync(Sync sync) {
        parts.add(sync);
        if (sync.more()) {
            return List.of();
        }
        List<Change> changes = new ArrayList<>();
        for (Sync part : parts) {
            part.entries().forEach(entry -> put(entry, changes));
            for (Tombstone tombstone : part.tombstones()) {
                remove(tombstone.instanceId(), changes);
            }
        }
        if (sync.mode() == Sync.Mode.SNAPSHOT) {
            judgeMissing(sync.epoch(), changes);
        }
        parts.clear();
        cursor = sync.cursor();
        graceMs = sync.graceMs();
        current = !sync.stale();
        return changes;
    }

    /** The replica said that it is cut off from Redis. */
    public synchronized void onStale() {
        current = false;
    }

    public synchronized void onDisconnected() {
        current = false;
        parts.clear();
    }

    /** Lets time pass. It counts against the grace only if a registration would have been heard of meanwhile. */
    public synchronized List<Change> advance(long elapsedMs) {
        if (!current || !parts.isEmpty() || unconfirmed.isEmpty()) {
            return List.of();
        }
        graceSpentMs += elapsedMs;
        if (graceSpentMs < graceMs) {
            return List.of();
        }
        List<Change> changes = new ArrayList<>();
        unconfirmed.values().stream()
                .filter(entry -> graceSpentMs >= entry.ttlSeconds() * 1000L)
                .toList()
                .forEach(entry -> remove(entry.instanceId(), changes));
        return changes;
    }

    private void judgeMissing(String epoch, List<Change> changes) {
        boolean sameEpoch = cursor != null && cursor.epoch().equals(epoch);
        if (!sameEpoch) {
            graceSpentMs = 0;
        }
        for (Entry missing : missingFromParts()) {
            InstanceId id = missing.instanceId();
            if (sameEpoch && !unconfirmed.containsKey(id)) {
                // This epoch knew the entry, so its absence is a removal whose tombstone we missed.
                remove(id, changes);
            } else {
                unconfirmed.put(id, missing);
            }
        }
    }

    private List<Entry> missingFromParts() {
        Set<InstanceId> listed = new HashSet<>();
        parts.forEach(part -> part.entries().forEach(entry -> listed.add(entry.instanceId())));
        return entries.values().stream()
                .flatMap(instances -> instances.values().stream())
                .filter(entry -> !listed.contains(entry.instanceId()))
                .toList();
    }

    private void put(Entry entry, List<Change> changes) {
        Entry before = entries.computeIfAbsent(entry.service(), service -> new HashMap<>())
                .put(entry.id(), entry);
        sortedInstances.remove(entry.service());
        unconfirmed.remove(entry.instanceId());
        if (before == null) {
            changes.add(new Change(Change.Kind.ADDED, entry));
        } else if (!before.saysTheSameAs(entry)) {
            changes.add(new Change(Change.Kind.UPDATED, entry));
        }
    }

    private void remove(InstanceId id, List<Change> changes) {
        Map<String, Entry> instances = entries.get(id.service());
        if (instances == null) {
            return;
        }
        Entry before = instances.remove(id.id());
        if (before == null) {
            return;
        }
        if (instances.isEmpty()) {
            entries.remove(id.service());
        }
        sortedInstances.remove(id.service());
        unconfirmed.remove(id);
        changes.add(new Change(Change.Kind.REMOVED, before));
    }

    @Override
    public synchronized Set<String> services() {
        return Set.copyOf(entries.keySet());
    }

    @Override
    public synchronized List<Entry> instances(String service) {
        String name = InstanceId.normal(service);
        Map<String, Entry> instances = entries.get(name);
        if (instances == null) {
            return List.of();
        }
        return sortedInstances.computeIfAbsent(
                name,
                absent -> instances.values().stream()
                        .sorted(Comparator.comparing(Entry::id))
                        .toList());
    }

    @Override
    public synchronized Optional<Entry> find(String service, String id) {
        Map<String, Entry> instances = entries.getOrDefault(InstanceId.normal(service), Map.of());
        return Optional.ofNullable(instances.get(InstanceId.normal(id)));
    }

    @Override
    public synchronized boolean isUnconfirmed(String service, String id) {
        return unconfirmed.containsKey(new InstanceId(service, id));
    }

    @Override
    public synchronized boolean isCurrent() {
        return current;
    }

    @Override
    public synchronized Optional<Cursor> cursor() {
        return Optional.ofNullable(cursor);
    }
}
