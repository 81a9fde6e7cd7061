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
    public interface Context {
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
    private final Context replica;
    private final Deque<Command<?>> queue = new ArrayDeque<>();
    private @Nullable SentBatch sent;
    private @Nullable Refusal outage = Refusal.unavailable("This replica is still loading the registry from Redis.");
    private @Nullable Refusal noRoom;
    private boolean probeDue;
    private int batchLimit = MAX_BATCH;
    private long sinceBeatMs = BEAT_MS;
    private long waitedMs;
    private boolean flushScheduled;
    private boolean leaving;

    public Committer(Identity self, CommitLog commitLog, Executor thread, Pool pool, Context replica) {
        this.self = self;
        this.commitLog = commitLog;
        this.thread = thread;
        this.pool = pool;
        this.replica = replica;
    }

    /** Whether the last batch failed, so that this replica may be behind. */
    public boolean isStale() {
        return outage != null;
    }

    /** Whether this entry would be refused whatever it says. */
    public boolean refusesEntry(InstanceId id) {
        return outage != null || (noRoom != null && !Draft.isTakenWithoutRoom(id) && !replica.awaitsOwners());
    }

    /**
     * Refuses a client's request that would only fail or pile up.
     *
     * @param entryBytes the size of the entry that it writes, if any
     * @return for the request's command to hold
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

    /** Submits a client's request, or fails it if it is not {@linkplain #admit admitted}. */
    public void request(Object caller, int entryBytes, Command<?> command) {
        try {
            command.holding(admit(caller, entryBytes));
        } catch (Refusal unavailable) {
            command.fail(unavailable);
            return;
        }
        submit(command);
    }

    public void submit(Command<?> command) {
        enqueue(command, queue::addLast);
    }

    /** For upkeep that must keep pace with the batches, however many requests are waiting. */
    public void submitFirst(Command<?> command) {
        enqueue(command, queue::addFirst);
    }

    /** Tells the other replicas not to wait for this one's beats. */
    public void leave(Runnable onDone) {
        leaving = true;
        submit(Command.of(draft -> draft.announce(new Op.Leave(self.name())), onDone, refusal -> onDone.run()));
    }

    public void onTick(long elapsedMs) {
        sinceBeatMs += elapsedMs;
        probeDue |= sinceBeatMs >= BEAT_MS;
        if (sent != null) {
            waitedMs += elapsedMs;
            if (waitedMs >= PATIENCE_MS) {
                // Either way no beat got through, so the other replicas will soon take this one for dead.
                giveUp(Refusal.unavailable(
                        waitedMs - sent.sentAtWaitedMs < PATIENCE_MS / 2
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
        SentBatch batch = sent;
        Registry registry = replica.loaded();
        if (batch != null && registry != null) {
            if (!registry.epoch().equals(batch.draft.epoch())) {
                // Whatever became of the batch, the new epoch may not have it.
                planAgain(batch);
            } else if (batch.verdict instanceof CommitLog.Conflict conflict
                    && registry.position() >= conflict.position()) {
                // A smaller batch reads less and is ready sooner, so a busier replica cannot keep it out.
                batchLimit = Math.max(1, batch.commands.size() / 2);
                planAgain(batch);
            } else if (batch.verdict instanceof CommitLog.Committed done && registry.position() >= done.position()) {
                complete(batch, done);
            }
        }
        flush();
    }

    private void enqueue(Command<?> command, Consumer<Command<?>> into) {
        if (outage != null) {
            command.fail(outage);
            return;
        }
        into.accept(command);
        if (sent == null && !flushScheduled) {
            // Not at once: the rest of the frames that arrived with this one should join its batch.
            flushScheduled = true;
            thread.execute(() -> {
                flushScheduled = false;
                flush();
            });
        }
    }

    private void flush() {
        Registry registry = replica.loaded();
        boolean beatDue = sinceBeatMs >= BEAT_MS;
        if (sent != null || registry == null || (queue.isEmpty() && !beatDue)) {
            return;
        }
        SentBatch next = new SentBatch(replica.draftOn(registry), beatDue, waitedMs);
        if (noRoom != null) {
            next.draft.withoutRoom(noRoom, replica.awaitsOwners());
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
            Command<?> command = queue.remove();
            command.plan(next.draft);
            next.commands.add(command);
        }
        sent = next;
        commitLog.commit(next.draft, verdict -> onVerdict(next, verdict));
    }

    private void onVerdict(SentBatch batch, CommitLog.Verdict verdict) {
        if (!batch.equals(sent)) {
            return;
        }
        if (verdict instanceof CommitLog.Failed failed) {
            giveUp(failed.refusal());
        } else if (verdict instanceof CommitLog.Full full) {
            noRoom = full.refusal();
            probeDue = false;
            planAgain(batch);
            flush();
        } else {
            batch.verdict = verdict;
            onProgress();
        }
    }

    private void planAgain(SentBatch refused) {
        sent = null;
        if (refused.beats) {
            sinceBeatMs = BEAT_MS;
        }
        for (int i = refused.commands.size() - 1; i >= 0; i--) {
            queue.addFirst(refused.commands.get(i));
        }
    }

    private void complete(SentBatch batch, CommitLog.Committed committed) {
        sent = null;
        waitedMs = 0;
        batchLimit = Math.min(MAX_BATCH, 2 * batchLimit);
        batch.draft.committedAfter(committed.revisionBefore());
        replica.onConfirmed();
        if (outage != null) {
            outage = null;
            replica.onStaleChanged();
        }
        batch.commands.forEach(command -> command.end(batch.draft));
        if (noRoom != null && batch.draft.needsRoom()) {
            noRoom = null;
            replica.onRoomAgain();
        }
    }

    private void giveUp(Refusal refusal) {
        List<Command<?>> failed = new ArrayList<>(sent == null ? List.of() : sent.commands);
        failed.addAll(queue);
        queue.clear();
        sent = null;
        waitedMs = 0;
        boolean wasInTouch = outage == null;
        outage = refusal;
        if (wasInTouch) {
            replica.onStaleChanged();
        }
        failed.forEach(command -> command.fail(refusal));
    }

    private static final class SentBatch {
        final Draft draft;
        final boolean beats;
        final long sentAtWaitedMs;
        final List<Command<?>> commands = new ArrayList<>();
        CommitLog.@Nullable Verdict verdict;

        SentBatch(Draft draft, boolean beats, long sentAtWaitedMs) {
            this.draft = draft;
            this.beats = beats;
            this.sentAtWaitedMs = sentAtWaitedMs;
        }
    }
}
