package dev.shardwire.bus.worker;

import dev.shardwire.bus.delivery.NumberedBatch;
import dev.shardwire.bus.log.Batch;
import dev.shardwire.bus.queue.WorkQueue;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.Refusal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** This router's members of one queue, and what they have yet to tell Redis. On the state loop. */
final class LocalQueue {
    private static final long RETRY_MILLIS = 250;
    private static final int MAX_TAKERS = 128;
    private static final int UNKNOWN = -1;

    final WorkQueue queue;

    private final Members all;
    /** The one that was served longest ago first. */
    private final Set<Member> members = new LinkedHashSet<>();

    private final Deque<Step> steps = new ArrayDeque<>();
    private final List<Member> joining = new ArrayList<>();
    private final List<CompletableFuture<Boolean>> leaving = new ArrayList<>();

    private BusPath path;
    private int reportedMembers = UNKNOWN;
    private boolean reportedWants;
    private long alarmMillis = Long.MAX_VALUE;
    private @Nullable Future<?> alarm;

    /** A turn that is under way, and those who wait for it. */
    record Begun(LocalQueue queue, Turn turn, List<Member> joining, List<CompletableFuture<Boolean>> leaving) {}

    LocalQueue(WorkQueue queue, BusPath path, Members all) {
        this.queue = queue;
        this.path = path;
        this.all = all;
    }

    List<Member> members() {
        return List.copyOf(members);
    }

    void add(Member member) {
        members.add(member);
        joining.add(member);
        wake();
    }

    CompletableFuture<?> remove(Member member) {
        var told = new CompletableFuture<Boolean>();
        members.remove(member);
        leaving.add(told);
        all.left();
        wake();
        return told;
    }

    void add(Step step) {
        steps.add(step);
        wake();
    }

    long nowMillis() {
        return all.nowMillis();
    }

    void wake() {
        all.wake(this);
    }

    /** Redis may have forgotten this router's members. */
    void reportAgain() {
        reportedMembers = UNKNOWN;
        wake();
    }

    /** Ends the members that may not follow the bus there. */
    void moveTo(BusPath newPath) {
        path = newPath;
        for (Member member : members()) {
            if (!member.terms().grant().covers(newPath)) {
                end(member, Refusal.forbidden("The bus has moved outside the token's 'buses' claim."));
            }
        }
    }

    static void end(Member member, Refusal why) {
        // One that is still joining hears of it as the answer to its request.
        boolean hadJoined = !member.joined.completeExceptionally(why);
        member.leave();
        if (hadJoined) {
            member.outlet.ended(why);
        }
    }

    /** Null if there is nothing to tell or ask. */
    @Nullable
    Begun begin(int maxSteps, long nowMillis) {
        List<Step> taken = new ArrayList<>();
        // Jobs that a session gives back keep their order only within one call.
        while ((taken.size() < maxSteps || queue.kind() == WorkQueue.Kind.SESSION) && !steps.isEmpty()) {
            taken.add(steps.remove());
        }
        // A member's room counts on its steps, so those must all go first.
        List<Turn.Taker> takers = steps.isEmpty() ? takers(nowMillis) : List.of();
        boolean isReported =
                reportedMembers == members.size() && !reportedWants && joining.isEmpty() && leaving.isEmpty();
        if (taken.isEmpty() && takers.isEmpty() && isReported) {
            rest(Long.MAX_VALUE, nowMillis);
            return null;
        }
        var begun = new Begun(
                this, new Turn(queue.id(), members.size(), taken, takers), List.copyOf(joining), List.copyOf(leaving));
        joining.clear();
        leaving.clear();
        reportedMembers = members.size();
        return begun;
    }

    void finish(Begun begun, Turn.Outcome outcome, long askedMillis, long nowMillis) {
        Turn turn = begun.turn;
        begun.joining.forEach(member -> member.joined.complete(member));
        for (int i = 0; i < turn.steps().size(); i++) {
            Step step = turn.steps().get(i);
            step.member().answered(step, outcome.wasHeld().get(i), askedMillis);
        }
        deliver(turn, outcome.dealt(), askedMillis, nowMillis);
        begun.leaving.forEach(told -> told.complete(true));

        int wanted = turn.takers().stream().mapToInt(Turn.Taker::wanted).sum();
        reportedWants = outcome.dealt().size() < wanted;
        boolean wasCutShort = !reportedWants && turn.takers().size() == MAX_TAKERS;
        if (wasCutShort || outcome.againInMillis() == 0 || !steps.isEmpty()) {
            wake();
        } else {
            if (reportedWants) {
                turn.takers().forEach(taker -> taker.member().outlet.emptied());
            }
            rest(outcome.againInMillis() < 0 ? Long.MAX_VALUE : nowMillis + outcome.againInMillis(), nowMillis);
        }
    }

    /** Redis no longer has the queue. The log will end its members, or has. */
    void finishGone(Begun begun, long nowMillis) {
        begun.turn.steps().forEach(step -> step.member().answered(step, false, nowMillis));
        refuse(begun, Refusal.unavailable("The queue has just been removed. Subscribe again."));
        reportedWants = false;
        if (!steps.isEmpty() || members.isEmpty()) {
            wake();
        }
    }

    /** Redis could not be asked, or its answer was lost. */
    void fail(Begun begun, Throwable failure, long nowMillis) {
        for (Step step : begun.turn.steps()) {
            if (step.member().failed(step, failure)) {
                steps.add(step);
            }
        }
        reportedMembers = UNKNOWN;
        refuse(begun, failure);
        if (queue.kind() == WorkQueue.Kind.SESSION) {
            // Redis may have dealt it jobs, which have no deadline. Only its next connection gets those back.
            members().forEach(member -> end(member, Refusal.unavailable("Redis did not answer. Connect again.")));
        }
        setAlarm(nowMillis + RETRY_MILLIS, nowMillis);
    }

    private static void refuse(Begun begun, Throwable failure) {
        for (Member member : begun.joining) {
            member.joined.completeExceptionally(failure);
            member.leave();
        }
        begun.leaving.forEach(told -> told.complete(false));
    }

    private List<Turn.Taker> takers(long nowMillis) {
        List<Turn.Taker> takers = new ArrayList<>();
        for (Member member : members) {
            int wanted = member.wanted(nowMillis);
            if (wanted > 0 && takers.size() < MAX_TAKERS) {
                takers.add(new Turn.Taker(member, wanted));
            }
        }
        return takers;
    }

    private void deliver(Turn turn, List<Turn.Dealt> dealt, long askedMillis, long nowMillis) {
        if (dealt.isEmpty()) {
            return;
        }
        var batch = new Batch(0);
        dealt.forEach(job -> batch.add(job.message()));
        Epoch epoch = all.state().epoch();
        var jobs = new NumberedBatch(epoch, epoch, 0, batch, 0);
        for (int i = 0; i < dealt.size(); i++) {
            Member member = turn.takers().get(dealt.get(i).taker()).member();
            member.receive(dealt.get(i), jobs.outgoing(i + 1), path, askedMillis, nowMillis);
            if (members.remove(member)) {
                members.add(member);
            }
        }
        turn.takers().forEach(taker -> taker.member().outlet.flush());
    }

    /** Waits for the log, or until that time or a member's next deadline. With no member left, it is forgotten. */
    private void rest(long untilMillis, long nowMillis) {
        if (members.isEmpty() && reportedMembers == 0 && leaving.isEmpty()) {
            cancelAlarm();
            all.forget(this);
            return;
        }
        long next = untilMillis;
        for (Member member : members) {
            next = Math.min(next, member.nextChangeMillis(nowMillis));
        }
        setAlarm(next, nowMillis);
    }

    private void setAlarm(long atMillis, long nowMillis) {
        if (atMillis < alarmMillis) {
            cancelAlarm();
            alarmMillis = atMillis;
            alarm = all.schedule(Math.max(1, atMillis - nowMillis), () -> {
                alarmMillis = Long.MAX_VALUE;
                wake();
            });
        }
    }

    private void cancelAlarm() {
        if (alarm != null) {
            alarm.cancel(false);
        }
        alarmMillis = Long.MAX_VALUE;
    }
}
