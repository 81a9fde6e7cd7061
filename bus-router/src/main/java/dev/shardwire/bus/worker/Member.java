package dev.shardwire.bus.worker;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.bus.delivery.OutgoingMessage;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One subscription to a work queue, and the jobs that it holds. On the state loop. */
public final class Member {
    /** After passing a job up or letting it run out it takes none for so long, or it could get it straight back. */
    private static final long REST_MILLIS = 500;

    private static final long WAIT_FOR_ROOM_MILLIS = 100;
    /** About what a held job takes in memory. Its data has been written by then. */
    private static final int HELD_JOB_BYTES = 512;

    /**
     * @param subject of its token, whose share of memory it takes
     * @param holder for a session's queue, the connection that must hold the session to get jobs; otherwise empty
     */
    public record Terms(
            long ackMillis,
            int prefetch,
            int maxAttempts,
            Grant grant,
            @Nullable String subject,
            String holder) {}

    final JobOutlet outlet;
    final CompletableFuture<Member> joined = new CompletableFuture<>();

    private final LocalQueue queue;
    private final long number;
    private final Terms terms;
    private final Pool pool;
    private final Object owner;
    private final Lease lease;
    /** By id, the earliest deadline first. */
    private final Map<String, HeldJob> held = new LinkedHashMap<>();

    private int endingJobs;
    private long restsUntilMillis = Long.MIN_VALUE;
    /** Once it has passed a job up, the rest of that deal go back too, or they would overtake it. */
    private boolean hasPassedUp;

    private boolean awaitsDrain;
    private boolean isStopping;
    private boolean hasLeft;

    Member(LocalQueue queue, long number, Terms terms, JobOutlet outlet, Pool pool) {
        this.queue = queue;
        this.number = number;
        this.terms = terms;
        this.outlet = outlet;
        this.pool = pool;
        owner = requireNonNullElse(terms.subject, this);
        lease = pool.lease(owner, 0);
    }

    /** Unique in its router and partition. */
    public long number() {
        return number;
    }

    public Terms terms() {
        return terms;
    }

    /** Completes once Redis counts it, and before it gets a job. If this fails, it has left. */
    public CompletableFuture<Member> joined() {
        return joined;
    }

    /**
     * Completes with the job's deadline.
     *
     * @param attempt 0 for whichever it holds
     * @throws Refusal if it does not hold the job
     */
    public CompletableFuture<Long> step(Step.Kind kind, String id, long attempt) {
        HeldJob job = held.get(id);
        if (job == null || job.isEnding || (attempt != 0 && attempt != job.attempt)) {
            throw jobLost(id);
        }
        if (kind == Step.Kind.UNDO) {
            restsUntilMillis = queue.nowMillis() + REST_MILLIS;
        }
        return begin(kind, job);
    }

    public void extendAll() {
        held.values().stream().filter(job -> !job.isEnding).forEach(job -> begin(Step.Kind.EXTEND, job));
    }

    /** Forgets a job that stays held in Redis, and returns its ticket; null if it does not hold it. */
    public @Nullable String handOver(String id) {
        HeldJob job = held.get(id);
        forget(id);
        queue.wake();
        return job == null ? null : job.ticket();
    }

    /** For jobs that the log does not tell of. */
    public void wake() {
        queue.wake();
    }

    /** It gets no more jobs, not even those that Redis is dealing just now. It keeps those that it holds. */
    public void stopTaking() {
        isStopping = true;
    }

    /**
     * Gives back all that it holds, unless it is a session's, whose next connection takes them over in their order. Completes
     * once Redis has been told, or could not be.
     */
    public CompletableFuture<?> leave() {
        if (hasLeft) {
            return CompletableFuture.completedFuture(true);
        }
        hasLeft = true;
        stopTaking();
        if (terms.holder.isEmpty()) {
            held.values().stream().filter(job -> !job.isEnding).forEach(job -> begin(Step.Kind.FAIL, job));
        }
        held.clear();
        lease.release();
        joined.completeExceptionally(Refusal.unavailable("The subscription has ended."));
        return queue.remove(this);
    }

    public static Refusal jobLost(String id) {
        return new Refusal(
                409, "job-lost", "This member no longer holds " + Refusal.quote(id) + ". Stop working on it.");
    }

    /** Forgets the jobs whose time has run out, and returns how many it can take once its steps are done. */
    int wanted(long nowMillis) {
        hasPassedUp = false;
        expire(nowMillis);
        lease.resize((long) held.size() * HELD_JOB_BYTES);
        if (outlet.isFull()) {
            awaitDrain();
        }
        if (isStopping || awaitsDrain || nowMillis < restsUntilMillis) {
            return 0;
        }
        int holding = held.size() - endingJobs;
        long affordable = Math.max(holding == 0 ? 1 : 0, pool.roomBytes(owner) / HELD_JOB_BYTES);
        return (int) Math.min(Math.min(terms.prefetch - holding, outlet.room()), affordable);
    }

    /** When {@link #wanted} may change by itself; {@link Long#MAX_VALUE} for never. */
    long nextChangeMillis(long nowMillis) {
        long deadline =
                held.isEmpty() ? Long.MAX_VALUE : held.values().iterator().next().deadlineMillis;
        return nowMillis < restsUntilMillis ? Math.min(deadline, restsUntilMillis) : deadline;
    }

    /** @param askedMillis when the call to Redis began */
    void receive(Turn.Dealt dealt, OutgoingMessage message, BusPath bus, long askedMillis, long nowMillis) {
        var job = new HeldJob(dealt, askedMillis + terms.ackMillis);
        if (isStopping || outlet.isFull() || hasPassedUp || job.deadlineMillis <= nowMillis) {
            hasPassedUp = true;
            begin(Step.Kind.UNDO, job);
        } else if (outlet.offer(bus, message, job.attempt, job.deadlineMillis)) {
            hold(job);
        } else {
            restsUntilMillis = nowMillis + WAIT_FOR_ROOM_MILLIS;
            hasPassedUp = true;
            begin(Step.Kind.UNDO, job);
        }
    }

    void answered(Step step, boolean wasHeld, long askedMillis) {
        HeldJob job = step.job();
        boolean isCurrent = job.equals(held.get(job.id));
        job.unansweredSteps--;
        if (wasHeld && step.kind() == Step.Kind.EXTEND) {
            job.deadlineMillis = askedMillis + terms.ackMillis;
            if (isCurrent) {
                hold(job);
            }
        } else if (isCurrent) {
            forget(job.id);
        }
        if (wasHeld) {
            step.done().complete(job.deadlineMillis);
        } else {
            step.done().completeExceptionally(jobLost(job.id));
        }
    }

    /** Redis could not be asked. Returns whether the step must be repeated, since no client will do so. */
    boolean failed(Step step, Throwable failure) {
        HeldJob job = step.job();
        boolean endsHold = step.kind() != Step.Kind.EXTEND;
        boolean isCurrent = job.equals(held.get(job.id));
        job.unansweredSteps--;
        if (endsHold && isCurrent) {
            job.isEnding = false;
            endingJobs--;
        }
        step.done().completeExceptionally(failure);
        return endsHold && !isCurrent;
    }

    private CompletableFuture<Long> begin(Step.Kind kind, HeldJob job) {
        job.unansweredSteps++;
        if (kind != Step.Kind.EXTEND && job.equals(held.get(job.id))) {
            job.isEnding = true;
            endingJobs++;
        }
        var step = new Step(kind, this, job, new CompletableFuture<>());
        queue.add(step);
        return step.done();
    }

    private void hold(HeldJob job) {
        forget(job.id);
        held.put(job.id, job);
        endingJobs += job.isEnding ? 1 : 0;
    }

    private void forget(String id) {
        HeldJob job = held.remove(id);
        endingJobs -= job != null && job.isEnding ? 1 : 0;
    }

    private void expire(long nowMillis) {
        for (Iterator<HeldJob> earliest = held.values().iterator(); earliest.hasNext(); ) {
            HeldJob job = earliest.next();
            if (job.deadlineMillis > nowMillis) {
                return;
            }
            if (job.unansweredSteps == 0) {
                earliest.remove();
                restsUntilMillis = nowMillis + REST_MILLIS;
            }
        }
    }

    private void awaitDrain() {
        if (!awaitsDrain) {
            awaitsDrain = true;
            outlet.whenDrained(() -> {
                awaitsDrain = false;
                queue.wake();
            });
        }
    }
}
