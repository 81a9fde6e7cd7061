package dev.shardwire.naming.sync;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.naming.registry.Room;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The sockets and polls that watch the same services. They share one copy of the names, which the first of them leases. */
final class WatchGroups {
    /** Roughly what a name and its place in the index weigh, and so does a group without names. */
    private static final int NAME_BYTES = 256;

    private final Pool pool;
    private final Map<Watch, Group> byWatch = new LinkedHashMap<>();
    private final Map<String, Set<Group>> byService = new HashMap<>();

    static final class Group {
        final Watch watch;
        final Set<Watcher> live = new LinkedHashSet<>();
        final Set<CompletableFuture<Boolean>> polls = new LinkedHashSet<>();
        private final Lease lease;
        private int members;

        private Group(Watch watch, Lease lease) {
            this.watch = watch;
            this.lease = lease;
        }
    }

    WatchGroups(Pool pool) {
        this.pool = pool;
    }

    /** Throws a {@link Refusal} if the watch is a new one, and the caller has no room for it. */
    Group join(Watch watch, Object caller) {
        Group group = byWatch.computeIfAbsent(watch, absent -> create(watch, caller));
        group.members++;
        return group;
    }

    void leave(Group group) {
        if (--group.members > 0) {
            return;
        }
        byWatch.remove(group.watch);
        for (String service : namesOf(group.watch)) {
            byService.computeIfPresent(service, (name, naming) -> {
                naming.remove(group);
                return naming.isEmpty() ? null : naming;
            });
        }
        group.lease.release();
    }

    List<Group> all() {
        return List.copyOf(byWatch.values());
    }

    /** One delta for each group that watches a service that has changed. */
    Map<Group, Catchup> deltasSince(Cursor from, Registry current) {
        Map<Group, Catchup> deltas = new LinkedHashMap<>();
        Function<Group, Catchup> empty = group -> Catchup.emptyDelta(current);
        Group everything = byWatch.get(Watch.DEFAULT);
        for (Room room : Room.ALL) {
            for (InstanceId id : current.changedSince(from.revision(), room)) {
                for (Group group : byService.getOrDefault(id.service(), Set.of())) {
                    deltas.computeIfAbsent(group, empty).add(id, current);
                }
                if (everything != null && Watch.DEFAULT.covers(id.service())) {
                    deltas.computeIfAbsent(everything, empty).add(id, current);
                }
            }
        }
        return deltas;
    }

    boolean watchAnything() {
        return !byService.isEmpty() || byWatch.containsKey(Watch.DEFAULT);
    }

    private Group create(Watch watch, Object caller) {
        Lease lease = pool.tryLease(caller, NAME_BYTES * (1L + namesOf(watch).size()));
        if (lease == null) {
            throw Refusal.unavailable(
                    "Your watches fill your share of this replica's memory. Name fewer services, or try another replica.");
        }
        Group group = new Group(watch, lease);
        for (String service : namesOf(watch)) {
            byService.computeIfAbsent(service, name -> new LinkedHashSet<>()).add(group);
        }
        return group;
    }

    private static Set<String> namesOf(Watch watch) {
        return requireNonNullElse(watch.named(), Set.of());
    }
}
