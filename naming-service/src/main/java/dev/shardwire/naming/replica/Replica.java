package dev.shardwire.naming.replica;

import dev.shardwire.naming.commit.Command;
import dev.shardwire.naming.commit.CommitLog;
import dev.shardwire.naming.commit.Committer;
import dev.shardwire.naming.commit.Identity;
import dev.shardwire.naming.liveness.Clocks;
import dev.shardwire.naming.liveness.Sweeper;
import dev.shardwire.naming.liveness.Timing;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.registry.Capacity;
import dev.shardwire.naming.registry.Details;
import dev.shardwire.naming.registry.Draft;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Op;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.naming.session.Sessions;
import dev.shardwire.naming.sync.Watchers;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All the rules of one replica, with no I/O: the log, requests and ticks go in; batches and frames come out. Everything
 * in it, and everything it hands out, is used on one thread.
 */
public final class Replica implements Committer.Context {
    /** A longer gap between ticks means that this process was paused, which is not Redis's fault. */
    private static final long MAX_STEP_MS = 250;

    private final Rules rules;
    private final Clocks clocks;
    private final Observer observer;
    private final Committer committer;
    private final Sessions sessions;
    private final Sweeper sweeper;
    private final Watchers watchers;
    private final FormerEntries former = new FormerEntries();
    private @Nullable Registry registry;
    private long tickedAtMs;

    public record Rules(Timing timing, Capacity capacity, int syncPartBytes) {}

    /**
     * @param instance null if it is not registered
     * @param stale whether this replica is cut off from Redis, and answers with what it last knew
     */
    public record Lookup(@Nullable Instance instance, boolean stale) {}

    /** For meters. */
    public interface Observer extends Watchers.Observer {
        default void onApplied(Op op) {}
    }

    public Replica(
            Identity self,
            Rules rules,
            Pools pools,
            Clocks clocks,
            CommitLog commitLog,
            Executor thread,
            Observer observer) {
        String id = self.name();
        this.rules = rules;
        this.clocks = clocks;
        this.observer = observer;
        this.tickedAtMs = clocks.monotonicMs().getAsLong();
        this.committer = new Committer(self, commitLog, thread, pools.commits(), this);
        this.sweeper = new Sweeper(
                id,
                rules.timing(),
                rules.capacity(),
                clocks,
                committer,
                this::registry,
                name -> sessions().isOpen(name));
        this.sessions = new Sessions(id, pools.vacancies(), committer, this::registry, sweeper);
        this.watchers = new Watchers(
                new Watchers.Settings(rules.timing().graceMs(), rules.syncPartBytes(), pools.syncs(), pools.watches()),
                thread,
                committer::isStale,
                observer);
    }

    /** The registry was read from Redis: at launch, in a new epoch, or after a hole in the log. */
    public void onLoaded(Registry loaded) {
        if (registry != null) {
            loaded.recall(registry, rules.capacity().servers());
        }
        registry = loaded;
        sweeper.onLoaded();
        watchers.onLoaded(loaded);
        sessions.onLoaded();
        committer.onProgress();
    }

    /** The log's next entry. */
    public void onLogEntry(long position, List<Op> ops) {
        Registry current = registry();
        for (Op op : ops) {
            Instance before = current.apply(op);
            if (before != null) {
                former.add(before, tickedAtMs);
            }
            sweeper.onApplied(op);
            sessions.onApplied(op, before);
            observer.onApplied(op);
        }
        current.advanceTo(position);
        watchers.publish();
        committer.onProgress();
    }

    public void onRedisBack() {
        committer.beatNow();
    }

    /** Call it at least every 100 ms. */
    public void onTick() {
        long now = clocks.monotonicMs().getAsLong();
        committer.onTick(Math.min(now - tickedAtMs, MAX_STEP_MS));
        tickedAtMs = now;
        sweeper.onTick();
        sessions.onTick();
    }

    /**
     * Carries out a client's request, or fails it.
     *
     * @param caller whose share of memory it takes while it waits
     * @param entryBytes the size of the entry that it writes, if any
     */
    public void request(Object caller, int entryBytes, Command<?> command) {
        committer.request(caller, entryBytes, command);
    }

    /** Calls back once this replica has applied every write that was acknowledged anywhere before now. */
    public void catchUp(Object caller, Runnable onDone, Consumer<Refusal> onFailure) {
        request(caller, 0, Command.barrier(onDone, onFailure));
    }

    /** An entry as it is after catching up. A replica that cannot catch up still answers if it knows the entry. */
    public void lookUp(Object caller, InstanceId id, Consumer<Lookup> onAnswer, Consumer<Refusal> onFailure) {
        catchUp(caller, () -> onAnswer.accept(new Lookup(registry().find(id), isStale())), unavailable -> {
            Instance lastKnown = registry == null || !isStale() ? null : registry.find(id);
            if (lastKnown == null) {
                onFailure.accept(unavailable);
            } else {
                onAnswer.accept(new Lookup(lastKnown, true));
            }
        });
    }

    /** Uses the registry's own copy of the id, if it has one. Every index then finds it without comparing text. */
    public Details withKnownId(Details details) {
        Instance known = registry == null ? null : registry.find(details.id());
        return known == null
                ? details
                : new Details(known.id(), details.json(), details.ttlSeconds(), details.unique(), details.eureka());
    }

    public void leave(Runnable onDone) {
        committer.leave(onDone);
    }

    public Registry registry() {
        if (registry == null) {
            throw Refusal.unavailable("This replica has not yet loaded the registry from Redis. Try again shortly.");
        }
        return registry;
    }

    public boolean isStale() {
        return committer.isStale();
    }

    /** The servers that have just changed or gone, as they were before. */
    public List<Instance> formerEntries() {
        return former.at(tickedAtMs);
    }

    public List<Op.Beat> liveReplicas() {
        return sweeper.liveReplicas();
    }

    Sessions sessions() {
        return sessions;
    }

    public Watchers watchers() {
        return watchers;
    }

    @Override
    public @Nullable Registry loaded() {
        return registry;
    }

    @Override
    public Draft draftOn(Registry current) {
        return new Draft(current, rules.capacity(), clocks.wall().instant());
    }

    @Override
    public boolean awaitsOwners() {
        return sweeper.isInGrace();
    }

    @Override
    public void onConfirmed() {
        sweeper.onConfirmed();
    }

    @Override
    public void onStaleChanged() {
        watchers.onStaleChanged();
        if (!isStale()) {
            sweeper.onStaleEnded();
            sessions.reconcileAll();
        }
    }

    @Override
    public void onRoomAgain() {
        sessions.reconcileAll();
    }
}
