package dev.shardwire.bus.commit;

import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.simulation.Advance;
import dev.shardwire.bus.topology.Creations;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes to the log, one entry at a time: whatever arrives while Redis is busy with one entry makes up the next.
 * Publishes, topology requests and due simulated steps take turns. It belongs to the state loop.
 */
public final class Committer {
    static final int BATCH_BYTES = 256 * 1024;

    private static final Logger log = LoggerFactory.getLogger(Committer.class);
    private static final int MAX_CREATIONS = 1000;
    private static final long MAX_QUEUED_BYTES = 32 << 20;
    private static final long CONTENTION_MICROS = 1_500_000;
    private static final long PAUSE_AFTER_FAILURE_MICROS = 250_000;

    private final Ledger ledger;
    private final Supplier<State> states;
    private final Bounds bounds;
    private final Consumer<Dropped> drops;
    private final Deque<Submission> submissions = new ArrayDeque<>();
    private final Deque<EditJob.Edit<?>> edits = new ArrayDeque<>();
    private final List<Supplier<@Nullable Job>> sources = List.of(this::dueSteps, this::nextEdits, this::nextPublishes);
    private long queuedBytes;
    private int turn;
    private boolean busy;
    private long nextDueMicros = Long.MAX_VALUE;
    private long stepsPausedUntilMicros;
    private long wakeMicros = Long.MAX_VALUE;

    public record Bounds(int maxDepth, int maxBuses, Advance.Bounds simulation) {}

    public Committer(Ledger ledger, Supplier<State> states, Bounds bounds, Consumer<Dropped> drops) {
        this.ledger = ledger;
        this.states = states;
        this.bounds = bounds;
        this.drops = drops;
    }

    public void submit(Submission submission) {
        if (queuedBytes > MAX_QUEUED_BYTES) {
            submission.fail(Refusal.unavailable("The router has more publishes waiting than it can hold. Try again."));
            return;
        }
        queuedBytes += submission.bytes();
        submissions.add(submission);
        startSoon();
    }

    /** The planner may run several times, each on a newer forest, and throws to refuse. */
    public <T> CompletableFuture<T> edit(Function<Workbench, T> planner) {
        return enqueue(planner, false);
    }

    /** Like {@link #edit}, but shares its entry with other creations. */
    public <T> CompletableFuture<T> create(Function<Creations, T> planner) {
        return enqueue(workbench -> planner.apply(workbench.creations()), true);
    }

    /** Call after each change of the state: a simulated step may have been scheduled, by any replica. */
    public void stateChanged() {
        nextDueMicros = states.get().traffic().nextDueMicros().orElse(Long.MAX_VALUE);
        if (!busy) {
            wakeWhenDue();
        }
    }

    private <T> CompletableFuture<T> enqueue(Function<Workbench, T> planner, boolean onlyCreates) {
        CompletableFuture<T> result = new CompletableFuture<>();
        edits.add(new EditJob.Edit<>(planner, onlyCreates, result));
        startSoon();
        return result;
    }

    /** Lets the rest of the frames that came with this request join its entry. */
    private void startSoon() {
        if (!busy) {
            busy = true;
            ledger.after(Duration.ZERO, this::startNext);
        }
    }

    private void startNext() {
        for (int i = 0; i < sources.size(); i++) {
            turn = (turn + 1) % sources.size();
            Job job = sources.get(turn).get();
            if (job != null) {
                attempt(job, ledger.nowMicros() + CONTENTION_MICROS);
                return;
            }
        }
        busy = false;
        wakeWhenDue();
    }

    private void attempt(Job job, long deadlineMicros) {
        try {
            State state = states.get();
            ledger.commit(job.plan(state, ledger.nowMicros()), state.lastEntry())
                    .thenAccept(verdict -> {
                        if (verdict instanceof Verdict.Committed committed) {
                            job.committed(Cursor.idPrefix(state.epoch(), committed.entry()));
                            startNext();
                        } else if (ledger.nowMicros() > deadlineMicros) {
                            fail(job, Refusal.unavailable("Other routers keep changing the buses. Try again."));
                        } else {
                            job.learn(verdict);
                            attempt(job, deadlineMicros);
                        }
                    })
                    .exceptionally(failure -> {
                        fail(job, failure);
                        return null;
                    });
        } catch (RuntimeException e) {
            fail(job, e);
        }
    }

    /** What is waiting fails too, rather than each batch in turn taking its own timeout to find Redis away. */
    private void fail(Job job, Throwable failure) {
        Refusal refusal = asRefusal(failure);
        Job waitingEdits = new EditJob(List.copyOf(edits), bounds);
        List<Submission> waiting = List.copyOf(submissions);
        edits.clear();
        submissions.clear();
        queuedBytes = 0;
        stepsPausedUntilMicros = ledger.nowMicros() + PAUSE_AFTER_FAILURE_MICROS;
        ledger.after(Duration.ZERO, this::startNext);
        job.fail(refusal);
        waitingEdits.fail(refusal);
        waiting.forEach(submission -> submission.fail(refusal));
    }

    private static Refusal asRefusal(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (cause instanceof Refusal refusal) {
            return refusal;
        }
        log.error("A write to the log failed unexpectedly", failure);
        return Refusal.unavailable("The router could not write to its log. Try again.");
    }

    private @Nullable Job dueSteps() {
        return stepsDueMicros() <= ledger.nowMicros() ? publishJob(new ArrayList<>()) : null;
    }

    private @Nullable Job nextEdits() {
        if (edits.isEmpty()) {
            return null;
        }
        List<EditJob.Edit<?>> batch = new ArrayList<>(List.of(edits.remove()));
        while (batch.get(0).onlyCreates()
                && batch.size() < MAX_CREATIONS
                && !edits.isEmpty()
                && edits.element().onlyCreates()) {
            batch.add(edits.remove());
        }
        return new EditJob(batch, bounds);
    }

    private @Nullable Job nextPublishes() {
        List<Submission> batch = new ArrayList<>();
        long floor = queuedBytes - BATCH_BYTES;
        while (queuedBytes > floor && !submissions.isEmpty()) {
            queuedBytes -= submissions.element().bytes();
            batch.add(submissions.remove());
        }
        return batch.isEmpty() ? null : publishJob(batch);
    }

    private Job publishJob(List<Submission> batch) {
        return new PublishJob(batch, bounds.simulation(), this::putBack, drops);
    }

    private void putBack(List<Submission> left) {
        for (int i = left.size() - 1; i >= 0; i--) {
            queuedBytes += left.get(i).bytes();
            submissions.addFirst(left.get(i));
        }
    }

    private long stepsDueMicros() {
        return Math.max(nextDueMicros, stepsPausedUntilMicros);
    }

    private void wakeWhenDue() {
        if (nextDueMicros == Long.MAX_VALUE) {
            return;
        }
        long now = ledger.nowMicros();
        // Never far ahead, so that timers cannot pile up and a correction of the clock is noticed.
        long at = Math.min(stepsDueMicros(), now + 1_000_000);
        if (at < wakeMicros) {
            wakeMicros = at;
            ledger.after(Duration.of(Math.max(0, at - now), ChronoUnit.MICROS), () -> {
                if (wakeMicros == at) {
                    wakeMicros = Long.MAX_VALUE;
                    startSoon();
                }
            });
        }
    }
}
