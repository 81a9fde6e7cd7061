package dev.shardwire.bus.mqtt.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.bus.api.Grants;
import dev.shardwire.bus.delivery.OutgoingMessage;
import dev.shardwire.bus.mqtt.packet.Outgoing;
import dev.shardwire.bus.mqtt.session.SessionName;
import dev.shardwire.bus.mqtt.session.StoredSession;
import dev.shardwire.bus.queue.WorkQueue;
import dev.shardwire.bus.worker.JobOutlet;
import dev.shardwire.bus.worker.Member;
import dev.shardwire.bus.worker.Step;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A client as a member of one work queue. */
abstract class QueueJobs implements JobOutlet {
    final Context context;
    final InFlight inFlight;

    /** What is to be done with the jobs just offered, which the member holds only once it has been answered. */
    private final List<Runnable> afterRun = new ArrayList<>(0);

    private @Nullable Member member;

    QueueJobs(Context context, InFlight inFlight) {
        this.context = context;
        this.inFlight = inFlight;
    }

    /** False if there is no room for it. */
    abstract boolean deliver(Outgoing job);

    /** Makes the queue, or gives it these patterns, unless it has them. */
    CompletableFuture<WorkQueue> keep(String id, String name, Collection<String> patterns) {
        SessionName session = context.session().name();
        var wanted = WorkQueue.of(id, session.busId(), name, patterns, session.subject());
        WorkQueue existing = context.replica().state().queues().withId(id);
        return existing != null && existing.pattern().equals(wanted.pattern())
                ? CompletableFuture.completedFuture(existing)
                : context.replica()
                        .committer()
                        .openQueue(
                                Grants.pendingWrites(context.caller()),
                                edit -> edit.keep(wanted, context.session().check()));
    }

    /** Only the first call counts. */
    CompletableFuture<Member> join(WorkQueue queue, long ackMillis, int prefetch, String holder) {
        if (member == null) {
            context.requireOpen();
            var terms = new Member.Terms(
                    ackMillis,
                    prefetch,
                    Integer.MAX_VALUE,
                    context.grant(),
                    context.caller().subject(),
                    holder);
            member = context.replica().members().join(queue, terms, this);
        }
        return member.joined();
    }

    boolean hasQueue() {
        return member != null;
    }

    void ifJoined(Consumer<Member> action) {
        if (member != null) {
            action.accept(member);
        }
    }

    /** Empty if it no longer holds the job. */
    String handOver(String id) {
        return requireNonNullElse(requireNonNull(member).handOver(id), "");
    }

    /** Fails if it no longer holds the job. */
    CompletableFuture<Long> acknowledge(String id) {
        try {
            return requireNonNull(member).step(Step.Kind.ACK, id, 0);
        } catch (Refusal lost) {
            return CompletableFuture.failedFuture(lost);
        }
    }

    /** For a job that the client has, or does not want. If it has gone to another member meanwhile, that is no harm. */
    void finish(String id) {
        acknowledge(id).whenComplete((done, failure) -> {
            if (failure != null && !Futures.hasCode(failure, "job-lost")) {
                context.end().accept(failure);
            }
        });
    }

    void afterRun(Runnable action) {
        afterRun.add(action);
    }

    @Override
    public boolean offer(BusPath bus, OutgoingMessage job, int attempt, long deadlineMillis) {
        return deliver(job.encodedBy(context.shared().encoder()));
    }

    @Override
    public boolean isFull() {
        return context.output().isClosed() || context.output().isFull() || room() == 0;
    }

    @Override
    public int room() {
        return inFlight.room();
    }

    @Override
    public void flush() {
        afterRun.forEach(Runnable::run);
        afterRun.clear();
    }

    @Override
    public void whenDrained(Runnable resume) {
        inFlight.whenReady(resume);
    }

    @Override
    public void gap(Epoch epoch) {
        queueLost();
    }

    /** The session's store ends the connection if Redis stays away. */
    @Override
    public void stale(boolean isAlone) {}

    @Override
    public void queueLost() {
        context.shared().loop().execute(() -> context.end().accept(StoredSession.missed()));
    }

    @Override
    public void ended(Refusal why) {
        context.endUnlessTakenOver(why.code().equals("queue-gone") ? StoredSession.ended() : why);
    }
}
