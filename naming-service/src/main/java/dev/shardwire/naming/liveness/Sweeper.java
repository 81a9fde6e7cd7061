package dev.shardwire.naming.liveness;

import dev.shardwire.naming.commit.Command;
import dev.shardwire.naming.commit.Committer;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.naming.registry.Capacity;
import dev.shardwire.naming.registry.Draft;
import dev.shardwire.naming.registry.Holder;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Op;
import dev.shardwire.naming.registry.Ownership;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.naming.registry.Room;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Removes what has ended: leases, sessions and old tombstones. Every replica sweeps, so there is no leader to elect; each
 * removal is decided inside a batch, which Redis refuses if a renewal or a reconnect got there first.
 */
public final class Sweeper {
    private static final int PER_BATCH = 2_048;

    /** More than a batch of requests can make, so that trimming catches up. */
    private static final int TOMBSTONES_PER_BATCH = 2 * PER_BATCH;

    /** How long after being told {@code stale} a client may still be leaving because of it. */
    private static final long LEAVING_MS = 1_000;

    /** Twice Eureka's usual lease. Nobody can drain a lost entry, so a lease of days must not keep it listed. */
    private static final long LONGEST_LOST_MS = 180_000;

    private final String replica;
    private final Timing timing;
    private final Capacity capacity;
    private final RunningClock clock;
    private final InstantSource wall;
    private final Committer committer;
    private final Supplier<Registry> registry;
    private final Predicate<String> hasOpenSocket;
    private final Map<String, Heard> replicas = new TreeMap<>();
    private final Map<String, Ending> closedSessions = new HashMap<>();
    private final Set<String> sessionsBeingEnded = new HashSet<>();
    private Leases leases = new Leases();
    private Leases lost = new Leases();
    private long carriedOverUntilMs;
    private long sentAwayUntilMs;
    private boolean expiring;
    private boolean trimming;

    /** @param deadAtMs when the replica counts as dead, unless it beats again */
    private record Heard(Op.Beat beat, long deadAtMs) {}

    private record Ending(long attempt, boolean clean, long closedAtMs, long waitMs) {}

    public Sweeper(
            String replica,
            Timing timing,
            Capacity capacity,
            Clocks clocks,
            Committer committer,
            Supplier<Registry> registry,
            Predicate<String> hasOpenSocket) {
        this.replica = replica;
        this.timing = timing;
        this.capacity = capacity;
        this.clock = new RunningClock(clocks.monotonicMs(), timing.graceMs());
        this.wall = clocks.wall();
        this.committer = committer;
        this.registry = registry;
        this.hasOpenSocket = hasOpenSocket;
    }

    /** Nothing says how long most of the loaded entries have had, so their owners get the grace or their whole lease. */
    public void onLoaded() {
        Registry loaded = registry.get();
        carriedOverUntilMs = clock.nowMs() + timing.graceMs();
        leases = new Leases();
        // An entry of a session that ended may be back in place of its successor's, which needs time to return.
        closedSessions.clear();
        for (String service : loaded.services()) {
            for (Instance instance : loaded.instancesOf(service)) {
                if (instance.hasLease()) {
                    leases.extend(instance.id(), Math.max(carriedOverUntilMs, leaseEnd(instance) - usedMs(instance)));
                }
            }
        }
        Leases lostBefore = lost;
        lost = new Leases();
        loaded.lost().all().forEach(instance -> {
            long endMs = lostBefore.endOf(instance.id(), Math.min(leaseEnd(instance), clock.nowMs() + LONGEST_LOST_MS));
            lost.extend(instance.id(), Math.max(carriedOverUntilMs, endMs));
        });
    }

    public void onApplied(Op op) {
        if (op instanceof Op.OnInstance step && registry.get().lost().find(step.id()) == null) {
            lost.end(step.id());
        }
        if (op instanceof Op.Put put && put.isEdit()) {
            return;
        }
        if (op instanceof Op.Put put && put.details().ttlSeconds() == 0) {
            leases.end(put.id());
        } else if (op instanceof Op.OnInstance step) {
            Instance instance = registry.get().find(step.id());
            if (instance != null && instance.hasLease()) {
                leases.extend(step.id(), leaseEnd(instance));
            } else {
                leases.end(step.id());
            }
        } else if (op instanceof Op.Beat beat) {
            replicas.put(beat.name(), new Heard(beat, clock.nowMs() + timing.replicaSilenceMs()));
        } else if (op instanceof Op.Leave leave) {
            replicas.put(leave.name(), new Heard(new Op.Beat(leave.name(), ""), clock.nowMs()));
        }
    }

    public boolean isInGrace() {
        return clock.nowMs() < carriedOverUntilMs;
    }

    public void onConfirmed() {
        clock.onConfirmed();
    }

    public void onStaleEnded() {
        sentAwayUntilMs = clock.nowMs() + LEAVING_MS;
    }

    public void onSocketClosed(String session, long attempt, Disconnect how) {
        // A client that left because this replica was stale may find the others no better at first.
        boolean sentAway = committer.isStale() || clock.nowMs() < sentAwayUntilMs;
        long waitMs = sentAway ? Math.max(how.lingerMs(), timing.graceMs()) : how.lingerMs();
        Ending ending = new Ending(attempt, how.clean(), clock.nowMs(), waitMs);
        closedSessions.merge(session, ending, (known, next) -> next.attempt() >= known.attempt() ? next : known);
        if (ending.clean() && !committer.isStale()) {
            // Behind the session's own requests, which may still add entries.
            committer.submit(Command.barrier(() -> endIfOver(session), refusal -> {}));
        }
    }

    public void onTick() {
        if (committer.isStale()) {
            return;
        }
        Map<String, Holder> holders = registry.get().holders();
        holders.keySet().forEach(this::endIfOver);
        closedSessions
                .entrySet()
                .removeIf(closed ->
                        hasLingered(closed.getKey(), closed.getValue()) && !isHeldHere(holders.get(closed.getKey())));
        replicas.values().removeIf(heard -> clock.hasPassed(heard.deadAtMs() + timing.graceMs()));
        for (InstanceId id : lost.expired(clock::hasPassed, PER_BATCH)) {
            lost.end(id);
            registry.get().forgetLost(id);
        }
        expire();
        trim();
    }

    public List<Op.Beat> liveReplicas() {
        return replicas.values().stream()
                .filter(heard -> heard.deadAtMs() > clock.nowMs())
                .map(Heard::beat)
                .toList();
    }

    /** Joins the end of the queue, so that it overtakes no renewal. */
    private void expire() {
        if (!expiring && !leases.expired(clock::hasPassed, 1).isEmpty()) {
            expiring = true;
            committer.submit(
                    new Command<>(this::planExpiry, (more, draft) -> onExpired(more), refusal -> expiring = false));
        }
    }

    /** @return whether more may have expired than one batch takes */
    private boolean planExpiry(Draft draft) {
        List<InstanceId> expired = leases.expired(clock::hasPassed, PER_BATCH);
        for (InstanceId id : expired) {
            Instance instance = draft.hasTouched(id) ? null : draft.find(id);
            if (instance != null) {
                draft.bury(instance, Tombstone.Reason.EXPIRED);
            }
        }
        return expired.size() == PER_BATCH;
    }

    private void onExpired(boolean more) {
        expiring = false;
        if (more) {
            expire();
        }
    }

    /** Jumps the queue: behind a long run of removals, it would trim fewer tombstones than those make. */
    private void trim() {
        if (!trimming && !surplusTombstones(1).isEmpty()) {
            trimming = true;
            committer.submitFirst(
                    new Command<>(this::planTrim, (more, draft) -> onTrimmed(more), refusal -> trimming = false));
        }
    }

    private boolean planTrim(Draft draft) {
        List<Tombstone> surplus = surplusTombstones(TOMBSTONES_PER_BATCH);
        surplus.forEach(draft::forget);
        return surplus.size() == TOMBSTONES_PER_BATCH;
    }

    private void onTrimmed(boolean more) {
        trimming = false;
        if (more) {
            trim();
        }
    }

    private List<Tombstone> surplusTombstones(int limit) {
        List<Tombstone> surplus = new ArrayList<>();
        for (Room room : Room.ALL) {
            surplus.addAll(surplusTombstones(room, limit - surplus.size()));
        }
        return surplus;
    }

    private List<Tombstone> surplusTombstones(Room room, int limit) {
        Set<Tombstone> tombstones = registry.get().tombstones(room);
        Instant oldestKept = wall.instant().minusMillis(timing.tombstoneAgeMs());
        List<Tombstone> surplus = new ArrayList<>();
        for (Tombstone tombstone : tombstones) {
            boolean tooMany =
                    tombstones.size() - surplus.size() > capacity.of(room).maxTombstones();
            if (surplus.size() == limit || !(tooMany || tombstone.at().isBefore(oldestKept))) {
                break;
            }
            surplus.add(tombstone);
        }
        return surplus;
    }

    /** One command for each entry, so that a session with very many ends over several batches. */
    private void endIfOver(String session) {
        if (!isOver(session, registry.get().holders().get(session)) || !sessionsBeingEnded.add(session)) {
            return;
        }
        for (InstanceId id : registry.get().ownedBy(session)) {
            ifStillOver(
                    session, draft -> Ownership.release(draft, id, session, Tombstone.Reason.DISCONNECTED), () -> {});
        }
        ifStillOver(session, draft -> draft.detach(session), () -> sessionsBeingEnded.remove(session));
    }

    private void ifStillOver(String session, Consumer<Draft> step, Runnable onEnded) {
        Consumer<Draft> plan = draft -> {
            if (isOver(session, draft.holder(session))) {
                step.accept(draft);
            }
        };
        committer.submit(Command.of(plan, onEnded, refusal -> onEnded.run()));
    }

    private boolean isOver(String session, @Nullable Holder holder) {
        if (holder == null || hasOpenSocket.test(session)) {
            return false;
        }
        if (!isHeldHere(holder)) {
            Heard heard = replicas.get(holder.replica());
            long graceEndMs = heard == null ? 0 : heard.deadAtMs() + timing.graceMs();
            return clock.hasPassed(Math.max(carriedOverUntilMs, graceEndMs));
        }
        Ending ending = closedSessions.get(session);
        if (ending == null || ending.attempt() < holder.attempt()) {
            return clock.hasPassed(carriedOverUntilMs);
        }
        return ending.clean() || hasLingered(session, ending);
    }

    /** The registry's capacity bounds only the sessions that own something, so the others must not linger for long. */
    private boolean hasLingered(String session, Ending ending) {
        boolean ownsNothing = registry.get().ownedBy(session).isEmpty();
        long waitMs = ownsNothing ? Math.min(ending.waitMs(), timing.graceMs()) : ending.waitMs();
        return clock.hasPassed(ending.closedAtMs() + waitMs);
    }

    private boolean isHeldHere(@Nullable Holder holder) {
        return holder != null && holder.replica().equals(replica);
    }

    /** How much of a dated lease has gone. An hour always remains, since an outage must not count against the owner. */
    private long usedMs(Instance instance) {
        Instant granted = registry.get().leaseDate(instance.id());
        long mostMs = (instance.details().ttlSeconds() - Op.Date.SHORT_LEASE_SECONDS) * 1000L;
        return granted == null ? 0 : Math.max(0, Math.min(wall.millis() - granted.toEpochMilli(), mostMs));
    }

    private long leaseEnd(Instance instance) {
        return clock.nowMs() + instance.details().ttlSeconds() * 1000L;
    }
}
