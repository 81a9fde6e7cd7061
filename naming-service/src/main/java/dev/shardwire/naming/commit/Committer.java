package dev.shardwire.naming.commit;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.registry.Draft;
import dev.shardwire.naming.registry.Op;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries out commands in order, one batch at a time; those that arrive meanwhile share the next. It also beats, so
 * there is always a recent batch whose fate shows whether this replica is in touch with Redis.
 */
public final class Committer {
    private static final int MAX_BATCH = 2_048;
    private static final int MAX_BATCH_BYTES = 512 << 10;
    private static final long BEAT_MS = 250;
    private static final long PATIENCE_MS = 1_700;

    /** Roughly what the objects behind a waiting request weigh. */
    private static final int REQUEST_BYTES = 512;

    /** The replica, as its committer needs it. */
    public interface Owner {
        /** Null until it has been loaded. */
        @Nullable
        Registry loaded();

        Draft draftOn(Registry registry);

        /** Whether the grace of a newly loaded registry is still running. */
        boolean awaitsOwners();

        /** A batch was committed and applied. */
        void onConfirmed();

        void onStaleChanged();

        void onRoomAgain();
    }

    private final Identity self;
    private final CommitLog commitLog;
    private final Executor thread;
    private final Pool pool;
    private final Owner owner;
    private final Deque<Command> queue = new ArrayDeque<>();
    private @Nullable Flight flight;
    private @Nullable Refusal outage = Refusal.unavailable("This replica is still loading the registry from Redis.");
    private @Nullable Refusal noRoom;
    private boolean probeDue;
    private int batchLimit = MAX_BATCH;
    private long sinceBeatMs = BEAT_MS;
    private long waitedMs;
    private boolean flushScheduled;
    private boolean leaving;

    public Committer(Identity self, CommitLog commitLog, Executor thread, Pool pool, Owner owner) {
        this.self = self;
        this.commitLog = commitLog;
        this.thread = thread;
        this.pool = pool;
        this.owner = owner;
    }

    /** Whether the last batch failed, so that this replica may be behind. */
    public boolean isStale() {
        return outage != null;
    }

    /** Whether this entry would be refused whatever it says. */
    public boolean refusesEntry(InstanceId id) {
        return outage != null || (noRoom != null && !Draft.isTakenWithoutRoom(id) && !owner.awaitsOwners());
    }

    /**
     * Refuses a client's request that would only fail or pile up.
     *
     * @param entryBytes the size of the entry that it writes, if any
     * @return to be released when the request's command ends
     */
    public Lease admit(Object caller, int entryBytes) {
        if (outage != null) {
            throw outage;
        }
        Lease lease = pool.tryLease(caller, REQUEST_BYTES + entryBytes);
        if (lease == null) {
            throw Refusal.unavailable("Too many of your requests are waiting for Redis. Try again shortly.");
        }
        return lease;
    }

    public void submit(Command command) {
        enqueue(command, queue::addLast);
    }

    /** For upkeep that must keep pace with the batches, however many requests are waiting. */
    public void submitFirst(Command command) {
        enqueue(command, queue::addFirst);
    }

    /** Tells the other replicas not to wait for this one's beats. */
    public void leave(Runnable onDone) {
        leaving = true;
        submit(Command.of(
                draft -> {
                    draft.announce(new Op.Leave(self.name()));
                    return onDone;
                },
                refusal -> onDone.run()));
    }

    public void onTick(long elapsedMs) {
        sinceBeatMs += elapsedMs;
        probeDue |= sinceBeatMs >= BEAT_MS;
        if (flight != null) {
            waitedMs += elapsedMs;
            if (waitedMs >= PATIENCE_MS) {
                // Either way no beat got through, so the other replicas will soon take this one for dead.
                giveUp(Refusal.unavailable(
                        waitedMs - flight.sentAtWaitedMs < PATIENCE_MS / 2
                                ? "Other replicas keep changing the same entries first. Try again shortly."
                                : "Redis is not answering. Try again shortly."));
            }
        }
        flush();
    }

    /** Redis may be back, so finds out at once. */
    public void beatNow() {
        sinceBeatMs = BEAT_MS;
        flush();
    }

    /** The registry moved on, or was loaded afresh. */
    public void onProgress() {
        Flight landed = flight;
        Registry registry = owner.loaded();
        if (landed != null && registry != null) {
            if (!registry.epoch().equals(landed.draft.epoch())) {
                // Whatever became of the batch, the new epoch may not have it.
                planAgain(landed);
            } else if (landed.verdict instanceof CommitLog.Conflict conflict
                    && registry.position() >= conflict.position()) {
                // A smaller batch reads less and is ready sooner, so a busier replica cannot keep it out.
                batchLimit = Math.max(1, landed.commands.size() / 2);
                planAgain(landed);
            } else if (landed.verdict instanceof CommitLog.Committed done && registry.position() >= done.position()) {
                complete(landed, done);
            }
        }
        flush();
    }

    private void enqueue(Command command, Consumer<Command> into) {
        if (outage != null) {
            command.fail(outage);
            return;
        }
        into.accept(command);
        if (flight == null && !flushScheduled) {
            // Not at once: the rest of the frames that arrived with this one should join its batch.
            flushScheduled = true;
            thread.execute(() -> {
                flushScheduled = false;
                flush();
            });
        }
    }

    private void flush() {
        Registry registry = owner.loaded();
        boolean beatDue = sinceBeatMs >= BEAT_MS;
        if (flight != null || registry == null || (queue.isEmpty() && !beatDue)) {
            return;
        }
        Flight next = new Flight(owner.draftOn(registry), beatDue, waitedMs);
        if (noRoom != null) {
            next.draft.withoutRoom(noRoom, owner.awaitsOwners());
        }
        if (probeDue) {
            probeDue = false;
            next.draft.probeForRoom();
        }
        if (beatDue) {
            sinceBeatMs = 0;
            if (!leaving) {
                next.draft.announce(new Op.Beat(self.name(), self.url().get()));
            }
        }
        while (!queue.isEmpty() && next.commands.size() < batchLimit && next.draft.batchBytes() < MAX_BATCH_BYTES) {
            next.add(queue.remove());
        }
        flight = next;
        commitLog.commit(next.draft, verdict -> onVerdict(next, verdict));
    }

    private void onVerdict(Flight judged, CommitLog.Verdict verdict) {
        if (!judged.equals(flight)) {
            return;
        }
        if (verdict instanceof CommitLog.Failed failed) {
            giveUp(failed.refusal());
        } else if (verdict instanceof CommitLog.Full full) {
            noRoom = full.refusal();
            probeDue = false;
            planAgain(judged);
            flush();
        } else {
            judged.verdict = verdict;
            onProgress();
        }
    }

    private void planAgain(Flight refused) {
        flight = null;
        if (refused.beats) {
            sinceBeatMs = BEAT_MS;
        }
        for (int i = refused.commands.size() - 1; i >= 0; i--) {
            queue.addFirst(refused.commands.get(i));
        }
    }

    private void complete(Flight landed, CommitLog.Committed committed) {
        flight = null;
        waitedMs = 0;
        batchLimit = Math.min(MAX_BATCH, 2 * batchLimit);
        landed.draft.committedAfter(committed.revisionBefore());
        owner.onConfirmed();
        if (outage != null) {
            outage = null;
            owner.onStaleChanged();
        }
        landed.effects.forEach(Runnable::run);
        if (noRoom != null && landed.draft.needsRoom()) {
            noRoom = null;
            owner.onRoomAgain();
        }
    }

    private void giveUp(Refusal refusal) {
        List<Command> failed = new ArrayList<>(flight == null ? List.of() : flight.commands);
        failed.addAll(queue);
        queue.clear();
        flight = null;
        waitedMs = 0;
        boolean wasInTouch = outage == null;
        outage = refusal;
        if (wasInTouch) {
            owner.onStaleChanged();
        }
        failed.forEach(command -> command.fail(refusal));
    }

    private static final class Flight {
        final Draft draft;
        final boolean beats;
        final long sentAtWaitedMs;
        final List<Command> commands = new ArrayList<>();
        final List<Runnable> effects = new ArrayList<>();
        CommitLog.@Nullable Verdict verdict;

        Flight(Draft draft, boolean beats, long sentAtWaitedMs) {
            this.draft = draft;
            this.beats = beats;
            this.sentAtWaitedMs = sentAtWaitedMs;
        }

        void add(Command command) {
            commands.add(command);
            try {
                effects.add(command.plan(draft));
            } catch (Refusal refusal) {
                effects.add(() -> command.fail(refusal));
            }
        }
    }
}
