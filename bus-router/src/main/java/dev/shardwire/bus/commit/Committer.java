package dev.shardwire.bus.commit;

import dev.shardwire.bus.commit.PublishQueue.Lane;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.queue.WorkQueue;
import dev.shardwire.bus.simulation.SimulationPlan;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.bus.topology.OtherPartitions;
import dev.shardwire.bus.topology.TopologyEdit;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Pool;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes to a partition's log, one entry at a time: whatever arrives while Redis is busy with one entry makes up the next.
 * Publishes, topology requests, changes to queues and due simulated steps take turns. It belongs to the state loop.
 */
public final class Committer {
    static final int BATCH_BYTES = 256 * 1024;

    private static final Logger log = LoggerFactory.getLogger(Committer.class);

    /** About what the request behind an edit takes, without its paths. */
    private static final int EDIT_BYTES = 4096;

    private static final Duration WAIT_FOR_TURN = Duration.ofMillis(1);
    private static final long CONTENTION_MICROS = 1_500_000;
    /** A repeated key or stream message costs a batch another round, and a slow Redis must not fail it for that. */
    private static final long REPLANNING_MICROS = 5_000_000;

    private final CommitLog commitLog;
    private final Supplier<State> states;
    private final Bounds bounds;
    private final Consumer<Dropped> drops;
    private final Pool pool;
    private final PublishQueue submissions;
    private final Deque<EditRequest<TopologyEdit, ?>> edits = new ArrayDeque<>();
    private final Deque<EditRequest<QueueEdit, ?>> queueEdits = new ArrayDeque<>();
    private final List<Supplier<@Nullable Job>> sources =
            List.of(this::dueSteps, this::nextEdits, this::nextQueueEdits, this::nextReal, this::nextSimulated);
    private final StepTimer stepTimer;
    private final StepWaiters stepWaiters = new StepWaiters();
    private int turn;
    private @Nullable Job stepsJob;
    private boolean stepsAreFailing;
    private boolean sizesAnyData;
    private boolean busy;

    public record Bounds(
            int maxDepth,
            int maxBuses,
            SimulationPlan.Bounds simulation,
            QueueEdit.Bounds queues,
            OtherPartitions others) {}

    /** @param pool for the writes that have not been answered */
    public Committer(CommitLog commitLog, Supplier<State> states, Bounds bounds, Pool pool, Consumer<Dropped> drops) {
        this.commitLog = commitLog;
        this.states = states;
        this.bounds = bounds;
        this.pool = pool;
        this.drops = drops;
        submissions = new PublishQueue(pool);
        stepTimer = new StepTimer(commitLog, this::startSoon);
    }

    public void submit(Submission submission) {
        boolean isSimulated =
                sizesAnyData ? submission.isSimulatedIn(states.get().forest()) : submission.hasSize();
        if (submissions.offer(submission, isSimulated)) {
            startSoon();
        } else {
            submission.fail(overShare());
        }
    }

    /**
     * Whether so many publishes that differ only in their data would, as things stand, be all accepted or all refused if
     * each came alone.
     */
    public boolean treatsAlike(Publish publish, int count) {
        return Addresses.treatsAlike(states.get(), publish, count);
    }

    /** Submits publishes that have neither a producer nor a stream, and completes with their ids. */
    public CompletableFuture<List<String>> publish(
            List<Publish> publishes, Submission.Author author, PendingWrites pending) {
        CompletableFuture<List<String>> result = new CompletableFuture<>();
        submit(new Submission(publishes, author, pending, null, 0, null, new Submission.Callback() {
            @Override
            public void accepted(List<MessageId> ids, String entryPrefix) {
                result.complete(
                        ids.stream().map(id -> id.in(entryPrefix).toString()).toList());
            }

            @Override
            public void refused(Refusal refusal) {
                result.completeExceptionally(refusal);
            }
        }));
        return result;
    }

    /**
     * The planner may run several times, each on a newer forest, and throws to refuse.
     *
     * @param named the buses that the planner holds on to
     */
    public <T> CompletableFuture<T> edit(PendingWrites pending, List<BusRef> named, Function<TopologyEdit, T> planner) {
        long pathChars =
                named.stream().mapToLong(ref -> ref.path().text().length()).sum();
        return enqueueEdit(pending, pathChars, planner, false);
    }

    /** Completes with the head of the log, once that has all the world's steps up to this reading of its clock. */
    public CompletableFuture<Cursor> stepsTaken(PendingWrites pending, String world, long untilMicros) {
        return holding(pending, EDIT_BYTES, result -> stepWaiters.add(states.get(), world, untilMicros, result));
    }

    /** Like {@link #edit}, but shares its entry with other creations. */
    public CompletableFuture<TopologyEdit.Found> create(
            PendingWrites pending, BusPath path, @Nullable String world, LinkSettings link) {
        return enqueueEdit(pending, path.text().length(), edit -> edit.create(path, world, link), true);
    }

    /** Like {@link #edit}, for a planner that closes queues or drops jobs. */
    public <T> CompletableFuture<T> editQueues(PendingWrites pending, Function<QueueEdit, T> planner) {
        return enqueue(queueEdits, pending, 0, planner, false);
    }

    /** For one that opens a queue. It shares its entry with others that do. */
    public CompletableFuture<WorkQueue> openQueue(PendingWrites pending, Function<QueueEdit, WorkQueue> planner) {
        return enqueue(queueEdits, pending, 0, planner, true);
    }

    /** Call after each change of the state: a simulated step may have been scheduled, by any replica. */
    public void stateChanged() {
        State state = states.get();
        stepTimer.follow(state.traffic());
        sizesAnyData = state.forest().sizesAnyData();
        stepWaiters.stateChanged(state);
        if (!busy) {
            stepTimer.wakeWhenDue();
        }
    }

    private <T> CompletableFuture<T> enqueueEdit(
            PendingWrites pending, long pathChars, Function<TopologyEdit, T> planner, boolean onlyCreates) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Futures.relay(
                enqueue(edits, pending, pathChars, planner, onlyCreates)
                        .exceptionallyCompose(failure -> failure instanceof StepsDue due
                                ? stepsTaken(pending, due.world(), due.nowMicros())
                                        .thenCompose(head -> enqueueEdit(pending, pathChars, planner, onlyCreates))
                                : CompletableFuture.failedFuture(failure)),
                result);
        return result;
    }

    private <E, T> CompletableFuture<T> enqueue(
            Deque<EditRequest<E, ?>> waiting,
            PendingWrites pending,
            long pathChars,
            Function<E, T> planner,
            boolean onlyCreates) {
        return holding(pending, EDIT_BYTES + Character.BYTES * pathChars, result -> {
            waiting.add(new EditRequest<>(planner, onlyCreates, result));
            startSoon();
        });
    }

    /** Counts a request against its sender's share until it is answered. */
    private <T> CompletableFuture<T> holding(
            PendingWrites pending, long bytes, Consumer<CompletableFuture<T>> request) {
        if (!pending.tryHold(pool, bytes)) {
            return CompletableFuture.failedFuture(overShare());
        }
        CompletableFuture<T> result = new CompletableFuture<>();
        result.whenComplete((value, failure) -> pending.letGo(bytes));
        request.accept(result);
        return result;
    }

    private static Refusal overShare() {
        return Refusal.unavailable("The router has no room for more of this sender's waiting writes. Try again.");
    }

    /** Lets the rest of the frames that came with this request join its entry. */
    private void startSoon() {
        if (!busy) {
            busy = true;
            commitLog.after(Duration.ZERO, this::startNext);
        }
    }

    private void startNext() {
        for (int i = 0; i < sources.size(); i++) {
            turn = (turn + 1) % sources.size();
            Job job = sources.get(turn).get();
            if (job != null) {
                attempt(job, commitLog.nowMicros() + CONTENTION_MICROS);
                return;
            }
        }
        busy = false;
        stepTimer.wakeWhenDue();
    }

    private void attempt(Job job, long deadlineMicros) {
        try {
            State state = states.get();
            commitLog
                    .commit(job.plan(state, commitLog.nowMicros()), state.lastEntry())
                    .thenAccept(result -> {
                        if (result instanceof CommitResult.Committed committed) {
                            stepsAreFailing &= !job.equals(stepsJob);
                            job.committed(Cursor.idPrefix(state.epoch(), committed.entry()));
                            startNext();
                        } else if (result instanceof CommitResult.Full full) {
                            fail(job, full.refusal());
                        } else if (commitLog.nowMicros()
                                > deadlineMicros + (isLostRace(result) ? 0 : REPLANNING_MICROS)) {
                            fail(job, Refusal.unavailable("Other routers keep changing the buses. Try again."));
                        } else if (result instanceof CommitResult.NotOurTurn) {
                            commitLog.after(WAIT_FOR_TURN, () -> attempt(job, deadlineMicros));
                        } else {
                            job.learn(result);
                            attempt(job, deadlineMicros);
                        }
                    })
                    .exceptionally(failure -> {
                        failAll(job, failure);
                        return null;
                    });
        } catch (RuntimeException e) {
            failAll(job, e);
        }
    }

    private static boolean isLostRace(CommitResult result) {
        return result instanceof CommitResult.Stale || result instanceof CommitResult.NotOurTurn;
    }

    private void fail(Job job, Refusal refusal) {
        stepTimer.pauseAfterFailure();
        commitLog.after(Duration.ZERO, this::startNext);
        job.fail(refusal);
        if (job.equals(stepsJob)) {
            stepsAreFailing = true;
            stepWaiters.fail(refusal);
        }
    }

    /** What is waiting fails too, rather than each batch in turn taking its own timeout to find Redis away. */
    private void failAll(Job job, Throwable failure) {
        Refusal refusal = asRefusal(failure);
        Job waitingEdits = new TopologyJob(List.copyOf(edits), bounds, stepsAreFailing);
        Job waitingQueueEdits = new QueueEditJob(List.copyOf(queueEdits), bounds.queues, drops);
        List<Submission> waiting = submissions.clear();
        edits.clear();
        queueEdits.clear();
        fail(job, refusal);
        stepWaiters.fail(refusal);
        waitingEdits.fail(refusal);
        waitingQueueEdits.fail(refusal);
        waiting.forEach(submission -> submission.fail(refusal));
    }

    private static Refusal asRefusal(Throwable failure) {
        Throwable cause = Futures.causeOf(failure);
        if (cause instanceof Refusal refusal) {
            return refusal;
        }
        log.error("A write to the log failed unexpectedly", failure);
        return Refusal.unavailable("The router could not write to its log. Try again.");
    }

    private @Nullable Job dueSteps() {
        stepsJob = stepTimer.isDue() ? publishJob(Lane.SIMULATED, new ArrayList<>()) : null;
        return stepsJob;
    }

    private @Nullable Job nextEdits() {
        return edits.isEmpty() ? null : new TopologyJob(EditRequest.takeNext(edits), bounds, stepsAreFailing);
    }

    private @Nullable Job nextQueueEdits() {
        return queueEdits.isEmpty() ? null : new QueueEditJob(EditRequest.takeNext(queueEdits), bounds.queues, drops);
    }

    private @Nullable Job nextReal() {
        List<Submission> taken = submissions.takeReal();
        return taken.isEmpty() ? null : publishJob(Lane.REAL, taken);
    }

    private @Nullable Job nextSimulated() {
        List<Submission> taken = submissions.takeSimulated(this::waitsForItsTree);
        return taken.isEmpty() ? null : publishJob(Lane.SIMULATED, taken);
    }

    /** A message starts after the steps that were due before it, or its timing would depend on the router's speed. */
    private boolean waitsForItsTree(Submission submission) {
        // While steps fail, it should learn why instead of waiting for them.
        if (!stepTimer.isDue()) {
            return false;
        }
        State state = states.get();
        return submission
                .simulatedOn(state.forest())
                .anyMatch(bus -> state.traffic().isBehind(bus, commitLog.nowMicros()));
    }

    private Job publishJob(Lane lane, List<Submission> taken) {
        return new PublishJob(submissions, lane, taken, bounds.simulation(), drops);
    }
}
