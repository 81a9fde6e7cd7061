package dev.shardwire.naming.registry;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Overridden;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.naming.protocol.Tombstone;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One epoch of the registry, as far as this replica has followed the log. */
public final class Registry {
    public static final Comparator<Tombstone> OLDEST_FIRST =
            Comparator.comparing(Tombstone::epoch).thenComparingLong(Tombstone::revision);

    private final String epoch;
    private final Map<String, Map<String, Instance>> services = new HashMap<>();
    private final Map<InstanceId, Tombstone> tombstones = new HashMap<>();
    private final Map<String, Holder> holders = new LinkedHashMap<>();
    private final Map<String, Set<InstanceId>> owned = new HashMap<>();

    private final Map<InstanceId, Instant> leaseDates = new HashMap<>();
    private final Contents servers = new Contents();
    private final Contents peers = new Contents();

    private final LostEntries lost = new LostEntries();
    private final Catalog catalog = new Catalog(this, lost);
    private long position;
    private long revision;

    /** What is kept apart for each room. */
    private static final class Contents {
        final Usage usage = new Usage();
        final NavigableSet<Tombstone> tombstonesByAge = new TreeSet<>(OLDEST_FIRST);
        final ChangeIndex changes = new ChangeIndex();

        /** The revision of the newest trimmed tombstone. */
        long horizon;
    }

    /** @param position the number of the last log entry that it includes */
    public Registry(String epoch, long position, long revision) {
        this.epoch = epoch;
        this.position = position;
        this.revision = revision;
    }

    /** @return the entry that the step replaced or removed, if any */
    public @Nullable Instance apply(Op op) {
        if (op instanceof Op.Put put) {
            return store(put.at(new Cursor(epoch, ++revision)));
        } else if (op instanceof Op.Bury bury) {
            return store(
                    new Tombstone(bury.id().service(), bury.id().id(), epoch, ++revision, bury.reason(), bury.at()));
        } else if (op instanceof Op.Date date) {
            leaseDates.put(date.id(), date.at());
        } else if (op instanceof Op.Forget forget) {
            if (removeTombstone(forget.id())) {
                contentsFor(forget.id()).changes.remove(forget.id());
            }
            forgetUpTo(Room.of(forget.id().service()), forget.horizon());
        } else if (op instanceof Op.Attach attach) {
            holders.put(attach.name(), attach.holder());
        } else if (op instanceof Op.Detach detach) {
            holders.remove(detach.name());
        }
        return null;
    }

    public void advanceTo(long logPosition) {
        position = logPosition;
    }

    /** Notes that the room's tombstones up to this revision may have been trimmed. */
    public void forgetUpTo(Room room, long horizon) {
        Contents contents = contentsOf(room);
        contents.horizon = Math.max(contents.horizon, horizon);
    }

    public @Nullable Instance store(Instance instance) {
        InstanceId id = instance.id();
        Instance before = services.computeIfAbsent(id.service(), service -> new LinkedHashMap<>())
                .put(id.id(), instance);
        Usage usage = contentsFor(id).usage;
        if (before == null) {
            removeTombstone(id);
        } else {
            usage.subtract(before);
        }
        usage.add(instance);
        changeOwner(id, before == null ? null : before.session(), instance.session());
        noteChange(id, instance.version().epoch(), instance.version().revision());
        return before;
    }

    public @Nullable Instance store(Tombstone tombstone) {
        InstanceId id = tombstone.instanceId();
        Instance before = find(id);
        if (before != null) {
            remove(before);
        }
        removeTombstone(id);
        tombstones.put(id, tombstone);
        contentsFor(id).tombstonesByAge.add(tombstone);
        noteChange(id, tombstone.epoch(), tombstone.revision());
        return before;
    }

    /** Notes which of the servers that this replica knew before it loaded this registry are missing or older here. */
    public void recall(Registry earlier, Capacity.Limit limit) {
        // Within one epoch nothing is lost, so what is missing was removed.
        Stream<Instance> known = earlier.epoch.equals(epoch)
                ? Stream.empty()
                : earlier.services().stream()
                        .filter(service -> Room.of(service) == Room.SERVERS)
                        .flatMap(service -> earlier.instancesOf(service).stream());
        Stream.concat(earlier.lost.all(), known)
                .filter(instance -> isAfterLastWrite(instance.id(), instance.version()))
                .forEach(instance -> {
                    lost.add(instance, limit);
                    catalog.onChanged(instance.id().service());
                });
    }

    public LostEntries lost() {
        return lost;
    }

    public void forgetLost(InstanceId id) {
        lost.remove(id);
        catalog.onChanged(id.service());
    }

    /**
     * Whether an entry has an override, by the latest of three: what is stored, what this replica remembers of a lost
     * history, and what the owner heard in one.
     */
    public boolean isDrained(InstanceId id, @Nullable Overridden heard) {
        Instance remembered = lost.find(id);
        Instance latest = remembered == null ? find(id) : remembered;
        if (heard != null
                && heard.epoch().compareTo(epoch) < 0
                && isAfterLastWrite(id, heard.version())
                && (remembered == null || heard.version().compareTo(remembered.version()) > 0)) {
            return heard.statusOverride() == Status.DRAINING;
        }
        return latest != null && latest.drained();
    }

    public Catalog catalog() {
        return catalog;
    }

    public String epoch() {
        return epoch;
    }

    public long revision() {
        return revision;
    }

    public Cursor cursor() {
        return new Cursor(epoch, revision);
    }

    public long position() {
        return position;
    }

    /** Whether this history has passed through the cursor. */
    public boolean hasReached(Cursor cursor) {
        return cursor.epoch().equals(epoch) && cursor.revision() <= revision;
    }

    /** Whether every removal from these rooms after this revision still has its tombstone. */
    public boolean remembersSince(long earlier, List<Room> rooms) {
        for (Room room : rooms) {
            if (earlier < contentsOf(room).horizon) {
                return false;
            }
        }
        return true;
    }

    /** The room's instances whose entry or tombstone is newer than this revision, oldest change first. */
    public Collection<InstanceId> changedSince(long earlier, Room room) {
        return contentsOf(room).changes.since(earlier);
    }

    public @Nullable Instance find(InstanceId id) {
        return services.getOrDefault(id.service(), Map.of()).get(id.id());
    }

    /** When a {@linkplain Op.Date long lease} was last granted. */
    public @Nullable Instant leaseDate(InstanceId id) {
        return leaseDates.get(id);
    }

    public Set<String> services() {
        return services.keySet();
    }

    public Collection<Instance> instancesOf(String service) {
        return services.getOrDefault(service, Map.of()).values();
    }

    public Usage usage(Room room) {
        return contentsOf(room).usage;
    }

    public @Nullable Tombstone tombstone(InstanceId id) {
        return tombstones.get(id);
    }

    /** Oldest first. */
    public NavigableSet<Tombstone> tombstones(Room room) {
        return contentsOf(room).tombstonesByAge;
    }

    /** By session. */
    public Map<String, Holder> holders() {
        return holders;
    }

    public Set<InstanceId> ownedBy(String session) {
        return owned.getOrDefault(session, Set.of());
    }

    private boolean isAfterLastWrite(InstanceId id, Cursor version) {
        Instance held = find(id);
        if (held != null) {
            return version.compareTo(held.version()) > 0;
        }
        Tombstone tombstone = tombstones.get(id);
        return tombstone == null || version.compareTo(new Cursor(tombstone.epoch(), tombstone.revision())) > 0;
    }

    private Contents contentsOf(Room room) {
        return room == Room.PEERS ? peers : servers;
    }

    private Contents contentsFor(InstanceId id) {
        return contentsOf(Room.of(id.service()));
    }

    private void remove(Instance instance) {
        InstanceId id = instance.id();
        services.computeIfPresent(id.service(), (service, instances) -> {
            instances.remove(id.id());
            return instances.isEmpty() ? null : instances;
        });
        contentsFor(id).usage.subtract(instance);
        changeOwner(id, instance.session(), null);
        leaseDates.remove(id);
    }

    private boolean removeTombstone(InstanceId id) {
        Tombstone tombstone = tombstones.remove(id);
        return tombstone != null && contentsFor(id).tombstonesByAge.remove(tombstone);
    }

    private void changeOwner(InstanceId id, @Nullable String from, @Nullable String to) {
        if (from != null && !from.equals(to)) {
            owned.computeIfPresent(from, (session, ids) -> {
                ids.remove(id);
                return ids.isEmpty() ? null : ids;
            });
        }
        if (to != null && !to.equals(from)) {
            owned.computeIfAbsent(to, session -> new LinkedHashSet<>()).add(id);
        }
    }

    private void noteChange(InstanceId id, String inEpoch, long atRevision) {
        forgetLost(id);
        ChangeIndex changes = contentsFor(id).changes;
        if (inEpoch.equals(epoch)) {
            changes.put(id, atRevision);
        } else {
            changes.remove(id);
        }
    }
}
