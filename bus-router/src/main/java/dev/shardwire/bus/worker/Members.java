package dev.shardwire.bus.worker;

import dev.shardwire.bus.delivery.SubscriptionLimit;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.queue.QueueChanges;
import dev.shardwire.bus.queue.WorkQueue;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Pool;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This router's members of one partition's queues. One call to Redis is under way at a time, and whatever happens
 * meanwhile makes up the next. On the state loop.
 */
public final class Members {
    private static final int MAX_QUEUES_A_CALL = 200;
    private static final int MAX_STEPS_A_CALL = 2000;

    /**
     * @param clockMillis the one that clients follow
     * @param pool for the jobs that members hold
     */
    public record Means(ScheduledExecutorService loop, LongSupplier clockMillis, Pool pool, SubscriptionLimit limit) {}

    private final Turn.Source source;
    private final Supplier<State> states;
    private final Means means;
    private final Map<String, LocalQueue> byQueueId = new HashMap<>();
    private final Set<LocalQueue> woken = new LinkedHashSet<>();
    private @Nullable Epoch epoch;
    private long membersMade;
    private int calls;
    private boolean isBusy;
    private boolean owesRenewal;

    public Members(Turn.Source source, Supplier<State> states, Means means) {
        this.source = source;
        this.states = states;
        this.means = means;
    }

    /** Throws a refusal if this router has no room for it. */
    public Member join(WorkQueue queue, Member.Terms terms, JobOutlet outlet) {
        if (state().queues().withId(queue.id()) == null) {
            throw Refusal.unavailable("The queue has just been removed. Subscribe again.");
        }
        BusPath path = state().queues().busOf(queue).path();
        terms.grant().require("bus", path);
        means.limit.count(1, 0);
        LocalQueue local = byQueueId.computeIfAbsent(queue.id(), first -> new LocalQueue(queue, path, this));
        var member = new Member(local, ++membersMade, terms, outlet, means.pool);
        local.add(member);
        return member;
    }

    /** While there are none, this router need not read the log's messages. */
    public boolean isEmpty() {
        return byQueueId.isEmpty();
    }

    /** Call once the state has taken an entry with these changes. */
    public void applied(QueueChanges changes) {
        if (!isEmpty()) {
            local(changes.woken().stream()).forEach(this::wake);
            local(changes.closed().stream()).forEach(queue -> follow(queue, false));
            local(state().queues().lastMoved().stream().map(WorkQueue::id)).forEach(queue -> follow(queue, false));
        }
    }

    /** Call when the replica has caught up with Redis, since its state may have been loaded afresh. */
    public void resume() {
        boolean isNewEpoch = !state().epoch().equals(epoch);
        epoch = state().epoch();
        for (LocalQueue queue : List.copyOf(byQueueId.values())) {
            if (isNewEpoch) {
                joinedIn(queue).forEach(member -> member.outlet.gap(state().epoch()));
            }
            follow(queue, isNewEpoch);
            queue.reportAgain();
        }
    }

    /** @param isAlone whether other partitions still work */
    public void announceStale(boolean isAlone) {
        byQueueId.values().forEach(queue -> joinedIn(queue).forEach(member -> member.outlet.stale(isAlone)));
    }

    /** Call it well within the time for which Redis counts a silent router's members. */
    public void renew() {
        if (!isEmpty()) {
            owesRenewal = true;
            callSoon();
        }
    }

    State state() {
        return states.get();
    }

    long nowMillis() {
        return means.clockMillis.getAsLong();
    }

    void wake(LocalQueue queue) {
        woken.add(queue);
        callSoon();
    }

    void left() {
        means.limit.count(-1, 0);
    }

    void forget(LocalQueue queue) {
        byQueueId.remove(queue.queue.id(), queue);
    }

    Future<?> schedule(long millis, Runnable task) {
        return means.loop.schedule(task, millis, TimeUnit.MILLISECONDS);
    }

    private List<LocalQueue> local(Stream<String> queueIds) {
        return queueIds.flatMap(id -> Stream.ofNullable(byQueueId.get(id))).toList();
    }

    private static List<Member> joinedIn(LocalQueue queue) {
        return queue.members().stream().filter(member -> member.joined.isDone()).toList();
    }

    private void follow(LocalQueue local, boolean isNewEpoch) {
        WorkQueue queue = local.queue;
        Bus bus = state().forest().withId(queue.busId());
        if (bus == null) {
            endAll(local, new Refusal(410, "bus-gone", "The bus no longer exists."));
        } else if (state().queues().withId(queue.id()) != null) {
            local.moveTo(bus.path());
        } else if (isNewEpoch) {
            for (Member member : joinedIn(local)) {
                member.leave();
                member.outlet.queueLost();
            }
        } else {
            endAll(
                    local,
                    new Refusal(410, "queue-gone", "The queue " + Refusal.quote(queue.name()) + " no longer exists."));
        }
    }

    private static void endAll(LocalQueue queue, Refusal why) {
        queue.members().forEach(member -> LocalQueue.end(member, why));
    }

    /** Lets the rest of the frames that the loop is reading join the call. */
    private void callSoon() {
        if (!isBusy) {
            isBusy = true;
            means.loop.execute(this::call);
        }
    }

    private void call() {
        long askedMillis = means.clockMillis.getAsLong();
        List<LocalQueue.Begun> begun = beginTurns(askedMillis);
        if (begun.isEmpty() && !owesRenewal) {
            isBusy = false;
            return;
        }
        owesRenewal = false;
        source.take(begun.stream().map(LocalQueue.Begun::turn).toList()).whenComplete((outcomes, failure) -> {
            means.loop.execute(this::call);
            if (failure == null) {
                finish(begun, outcomes, askedMillis);
            } else {
                begun.forEach(one -> one.queue().fail(one, Futures.causeOf(failure), means.clockMillis.getAsLong()));
            }
        });
    }

    private List<LocalQueue.Begun> beginTurns(long nowMillis) {
        List<LocalQueue.Begun> begun = new ArrayList<>();
        int steps = 0;
        while (!woken.isEmpty() && begun.size() < MAX_QUEUES_A_CALL && steps < MAX_STEPS_A_CALL) {
            LocalQueue queue = woken.iterator().next();
            woken.remove(queue);
            LocalQueue.Begun one = queue.begin(MAX_STEPS_A_CALL - steps, nowMillis);
            if (one != null) {
                begun.add(one);
                steps += one.turn().steps().size();
            }
        }
        // A reply has room for only so many jobs, and the same queue must not always be first to fill it.
        Collections.rotate(begun, calls++);
        return begun;
    }

    private void finish(List<LocalQueue.Begun> begun, Turn.Outcomes outcomes, long askedMillis) {
        long nowMillis = means.clockMillis.getAsLong();
        for (int i = 0; i < begun.size(); i++) {
            LocalQueue.Begun one = begun.get(i);
            outcomes.unlessGone()
                    .get(i)
                    .ifPresentOrElse(
                            outcome -> one.queue().finish(one, outcome, askedMillis, nowMillis),
                            () -> one.queue().finishGone(one, nowMillis));
        }
        if (outcomes.hadLapsed()) {
            byQueueId.values().forEach(LocalQueue::reportAgain);
        }
    }
}
