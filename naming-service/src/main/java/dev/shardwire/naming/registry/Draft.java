package dev.shardwire.naming.registry;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Overridden;
import dev.shardwire.naming.protocol.Services;
import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.wire.Refusal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A batch in the making: the registry as it would be after the steps so far, and the names of all that was read on the
 * way. Redis takes the batch only if no other has written one of those names since, so the rules decide as though they
 * were alone and up to date, on any number of replicas.
 */
public final class Draft {
    private static final String OWNED_BY = "owned by ";

    private final Registry registry;
    private final Capacity capacity;
    private final Instant now;
    private final long position;
    private final long baseRevision;
    private final List<Op> ops = new ArrayList<>();
    private final Set<String> facts = new HashSet<>();

    private final Set<String> marks = new HashSet<>();
    private final Map<InstanceId, Optional<Instance>> instances = new HashMap<>();
    private final Set<InstanceId> buried = new HashSet<>();
    private final Map<String, Optional<Holder>> holders = new HashMap<>();
    private final Map<String, Uniqueness> uniqueness = new HashMap<>();
    private final Map<String, Integer> ownedGrowth = new HashMap<>();
    private final Usage servers;
    private final Usage peers;
    private long revision;
    private long revisionShift;
    private long batchBytes;
    private boolean needsRoom;
    private @Nullable Refusal noRoom;
    private boolean ownersMayReturn;

    public Draft(Registry registry, Capacity capacity, Instant now) {
        this.registry = registry;
        this.capacity = capacity;
        // As Redis stores it.
        this.now = Instant.ofEpochMilli(now.toEpochMilli());
        this.position = registry.position();
        this.baseRevision = registry.revision();
        this.revision = baseRevision;
        this.servers = registry.usage(Room.SERVERS).copy();
        this.peers = registry.usage(Room.PEERS).copy();
    }

    public @Nullable Instance find(InstanceId id) {
        return instances
                .computeIfAbsent(id, unread -> Optional.ofNullable(registry.find(unread)))
                .orElse(null);
    }

    /**
     * Writes an entry, or throws a {@link Refusal} and changes nothing.
     *
     * @param heard what the owner last heard of an override
     * @param mayBeReturning whether its owner may have held it before a fault
     */
    public Instance put(
            Details details,
            @Nullable String session,
            @Nullable Cursor firstClaimed,
            @Nullable Overridden heard,
            boolean mayBeReturning) {
        if (noRoom != null && !isTakenWithoutRoom(details.id()) && !(mayBeReturning && ownersMayReturn)) {
            throw noRoom;
        }
        InstanceId id = details.id();
        Instance before = find(id);
        Room room = Room.of(id.service());
        capacity.check(room, usageOf(room), details, before);
        if (before == null || details.unique() != before.details().unique()) {
            uniquenessOf(id).join(details, before == null);
        }

        if (session != null && (before == null || !before.belongsTo(session))) {
            mark(OWNED_BY + session);
        }
        needsRoom |= noRoom == null;
        Instance after = write(before, new Op.Put(details, session, firstClaimed, isDrained(id, heard), false));
        dateIfLong(after);
        return after;
    }

    /**
     * Changes an entry without becoming its owner, so its lease and its claim stay as they are. An override alone passes
     * a full Redis, as it adds next to nothing.
     */
    public Instance edit(Instance held, Details details, boolean drained) {
        if (details.sizeBytes() > held.details().sizeBytes()) {
            if (noRoom != null) {
                throw noRoom;
            }
            Room room = Room.of(held.id().service());
            capacity.check(room, usageOf(room), details, held);
            needsRoom = true;
        }
        Cursor firstClaimed = held.claimed().epoch().equals(epoch()) ? null : held.claimed();
        return write(held, new Op.Put(details, held.session(), firstClaimed, drained, true));
    }

    /** Whether the entry's next version has an override. */
    public boolean isDrained(InstanceId id, @Nullable Overridden heard) {
        Instance held = find(id);
        if (held != null && held.version().epoch().equals(epoch())) {
            return held.drained();
        }
        return !buried.contains(id) && registry.isDrained(id, heard);
    }

    public void bury(Instance instance, Tombstone.Reason reason) {
        uniquenessOf(instance.id()).leave();
        replace(instance.id(), instance, null);
        addTombstone(instance.id(), reason);
    }

    /** Removes an entry that only the {@link LostEntries} have, or returns false. Its tombstone tells every replica. */
    boolean buryLost(InstanceId id, Tombstone.Reason reason) {
        boolean isLost =
                find(id) == null && !buried.contains(id) && registry.lost().find(id) != null;
        if (isLost) {
            addTombstone(id, reason);
        }
        return isLost;
    }

    public void renew(Instance instance) {
        ops.add(new Op.Renew(instance.id()));
        dateIfLong(instance);
    }

    /** Whether an earlier command of this batch has looked at, and perhaps renewed, the instance. */
    public boolean hasTouched(InstanceId id) {
        return instances.containsKey(id);
    }

    public void forget(Tombstone tombstone) {
        InstanceId id = tombstone.instanceId();
        if (!hasTouched(id)) {
            find(id);
            ops.add(new Op.Forget(id, tombstone.epoch().equals(epoch()) ? tombstone.revision() : 0));
        }
    }

    public @Nullable Holder holder(String session) {
        return holders.computeIfAbsent(
                        session,
                        unread -> Optional.ofNullable(registry.holders().get(unread)))
                .orElse(null);
    }

    public void attach(String session, Holder holder) {
        holders.put(session, Optional.of(holder));
        ops.add(new Op.Attach(session, holder));
    }

    /** Forgets a session, unless it still owns an entry. */
    public void detach(String session) {
        relyOn(OWNED_BY + session);
        if (registry.ownedBy(session).size() + ownedGrowth.getOrDefault(session, 0) == 0) {
            holders.put(session, Optional.empty());
            ops.add(new Op.Detach(session));
        }
    }

    /** Adds a step that depends on nothing. */
    public void announce(Op op) {
        ops.add(op);
    }

    /**
     * Redis is full, so entries are refused. Renewals, reconnects and removals go on, as they add little or nothing.
     *
     * @param inGrace lets owners put back what the epoch lost, which views would otherwise drop; the capacity bounds it
     */
    public void withoutRoom(Refusal refusal, boolean inGrace) {
        noRoom = refusal;
        ownersMayReturn = inGrace;
    }

    /**
     * The suite's own entries pass even a full Redis, within the capacity: players must be able to log in and empty the
     * inboxes that fill it.
     */
    public static boolean isTakenWithoutRoom(InstanceId id) {
        return Services.OWN.contains(id.service());
    }

    /** Makes the batch find out whether Redis is full, although it may add nothing. */
    public void probeForRoom() {
        needsRoom = true;
    }

    public boolean needsRoom() {
        return needsRoom;
    }

    /** Redis took the batch after this revision, which is later than assumed if other batches came between. */
    public void committedAfter(long actualRevision) {
        revisionShift = actualRevision - baseRevision;
    }

    /** An instance that this draft returned, with the revision that it really got. */
    public Instance committed(Instance instance) {
        Cursor version = instance.version();
        if (revisionShift == 0 || !isOwn(version)) {
            return instance;
        }
        Cursor actual = new Cursor(epoch(), version.revision() + revisionShift);
        return new Instance(
                instance.details(), instance.session(), actual, instance.firstClaimed(), instance.drained());
    }

    public String epoch() {
        return registry.epoch();
    }

    /** The last log entry that the decisions took into account. */
    public long position() {
        return position;
    }

    /** The names that it read, but for those of its puts. Each put has read its own, so they need not be sent twice. */
    public List<String> reads() {
        List<String> reads = new ArrayList<>(facts);
        reads.addAll(holders.keySet());
        instances.forEach((id, found) -> {
            if (found.isEmpty() || !isOwn(found.get().version())) {
                reads.add(Op.nameOf(id));
            }
        });
        return reads;
    }

    public List<Op> ops() {
        return ops;
    }

    public long batchBytes() {
        return batchBytes;
    }

    /** Makes this batch conflict with any other that has {@linkplain #mark marked} a fact about many entries. */
    void relyOn(String fact) {
        facts.add(fact);
    }

    /** Records that this batch changes the fact. */
    void mark(String fact) {
        if (marks.add(fact)) {
            ops.add(new Op.Mark(fact));
        }
    }

    private boolean isOwn(Cursor version) {
        return version.revision() > baseRevision && version.epoch().equals(epoch());
    }

    private Instance write(@Nullable Instance before, Op.Put put) {
        Instance after = put.at(new Cursor(epoch(), ++revision));
        replace(put.id(), before, after);
        batchBytes += put.details().sizeBytes();
        ops.add(put);
        return after;
    }

    private void addTombstone(InstanceId id, Tombstone.Reason reason) {
        revision++;
        buried.add(id);
        ops.add(new Op.Bury(id, reason, now));
    }

    private void dateIfLong(Instance instance) {
        if (instance.details().ttlSeconds() > Op.Date.SHORT_LEASE_SECONDS) {
            ops.add(new Op.Date(instance.id(), now));
        }
    }

    private void replace(InstanceId id, @Nullable Instance before, @Nullable Instance after) {
        instances.put(id, Optional.ofNullable(after));
        Usage usage = usageOf(Room.of(id.service()));
        if (before != null) {
            usage.subtract(before);
        }
        if (after != null) {
            usage.add(after);
        }
        boolean sameOwner = before != null && after != null && Objects.equals(before.session(), after.session());
        if (!sameOwner) {
            countOwned(before, -1);
            countOwned(after, 1);
        }
    }

    private void countOwned(@Nullable Instance instance, int growth) {
        if (instance != null && instance.session() != null) {
            ownedGrowth.merge(instance.session(), growth, Integer::sum);
        }
    }

    private Usage usageOf(Room room) {
        return room == Room.PEERS ? peers : servers;
    }

    private Uniqueness uniquenessOf(InstanceId id) {
        return uniqueness.computeIfAbsent(id.service(), name -> new Uniqueness(this, name, registry.instancesOf(name)));
    }
}
