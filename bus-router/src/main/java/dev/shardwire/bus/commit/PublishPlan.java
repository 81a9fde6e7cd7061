package dev.shardwire.bus.commit;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.log.Batch;
import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.retained.Reach;
import dev.shardwire.bus.retained.RetainedTopic;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.simulation.SimulatedPublish;
import dev.shardwire.bus.simulation.SimulationPlan;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One attempt to turn publishes, and the simulated steps that are due, into a log entry. */
final class PublishPlan {
    private static final Audience NOBODY_YET = new Audience.Buses(List.of());
    /** A short id can stand for a long path, which the entry and every delivery then spell out. */
    private static final int MAX_PATH_CHARS = 4 << 20;

    private final State state;
    private final SimulationPlan.Bounds bounds;
    private final Conflicts conflicts;
    private final Write write;
    private final Arrivals arrivals;
    private final Queueing queueing;
    private final Map<Publish.Address, Target> targets = new HashMap<>();
    private final Map<Producer, Producer.Draft> drafts = new HashMap<>();
    private @Nullable SimulationPlan simulation;
    private @Nullable Target lastTarget;
    private long pathChars;
    private long jobs;

    /**
     * @param queues how many a real message would reach
     * @param isHistory whether a real message is kept as part of a group's history
     */
    private record Target(
            Publish.Address address,
            Bus sender,
            Bus top,
            Envelope real,
            int queues,
            boolean isHistory,
            boolean sizesData) {
        boolean keeps(Publish publish) {
            return publish.retain() > 0 || (isHistory && publish.size() == 0 && !publish.clears());
        }

        Reach reach() {
            return address.within() == null && Route.climbsToRoot(address.topic())
                    ? Reach.WHOLE_TREE
                    : new Reach(top.id());
        }
    }

    private record Resolved(Publish publish, Target target, double size, Write.@Nullable Key key, boolean isRepeat) {}

    PublishPlan(State state, long nowMicros, SimulationPlan.Bounds bounds, Conflicts conflicts) {
        this.state = state;
        this.bounds = bounds;
        this.conflicts = conflicts;
        write = new Write(nowMicros);
        write.reliesOn().add(ChangeKind.MOVED);
        write.reliesOn().add(ChangeKind.QUEUES);
        write.reliesOn().add(ChangeKind.SIZING);
        arrivals = new Arrivals(write.batch(), state);
        queueing = new Queueing(state, conflicts, write);
    }

    /** See {@link Committer#treatsAlike}. Nothing but their address may be refused, and they must fit one entry. */
    static boolean treatsAlike(State state, Publish publish, int count) {
        String topic = publish.address().topic();
        Bus sender = state.forest().find(publish.address().bus());
        if (sender == null
                || !publish.isPlain()
                || topic.equals(Topics.GROUP)
                || state.forest().sizesDataOn(sender)) {
            return false;
        }
        var widest = new Envelope(
                topic, sender.path(), 0, new Audience.Subtree(sender.root().path()));
        return (long) count * sender.path().text().length() <= Committer.BATCH_BYTES
                && count * state.queues().matching(widest).size() <= Queueing.ENTRY_JOBS;
    }

    void takeDueSteps() {
        simulation().takeDueSteps();
    }

    /** Brings the trees of its simulated messages up to now, and says whether there is room left for them. */
    boolean makeWayFor(Submission submission) {
        return simulation().startedBytes() < Committer.BATCH_BYTES
                && submission.simulatedOn(state.forest()).allMatch(simulation()::catchUp);
    }

    boolean isFull() {
        return pathChars > Committer.BATCH_BYTES || jobs >= Queueing.ENTRY_JOBS;
    }

    /** Adds all of the submission, or throws its refusal and adds none. */
    List<MessageId> add(Submission submission) {
        Producer producer = submission.producer();
        if (producer == null) {
            return addUnnumbered(submission);
        }
        Producer.Draft draft = drafts.computeIfAbsent(producer, Producer::draft);
        MessageId earlier = draft.earlier(submission.seq());
        if (earlier != null) {
            return List.of(earlier);
        }
        List<MessageId> ids = addUnnumbered(submission);
        draft.add(submission.seq(), ids.get(0), ids.size());
        return ids;
    }

    Write finish() {
        if (simulation != null) {
            write.batch().progress().addAll(simulation.progress());
        }
        if (write.batch().isSimulating()) {
            write.marks().add(ChangeKind.SIMULATED);
        }
        drafts.values().forEach(draft -> draft.claimIn(write));
        queueing.storeNewMessages();
        queueing.wakeMembers();
        return write;
    }

    /** Returns the branches that ended in this entry, and the jobs that found no room. */
    List<Dropped> committed(String idPrefix) {
        drafts.values().forEach(draft -> draft.committed(idPrefix));
        List<Dropped> dropped = new ArrayList<>(arrivals.dropped());
        queueing.dropped().forEach(job -> dropped.add(job.in(idPrefix)));
        return dropped;
    }

    /** Takes in why Redis turned this plan down. */
    void learn(CommitResult result) {
        conflicts.learn(result, write);
        if (result instanceof CommitResult.Fenced fenced) {
            drafts.keySet().stream()
                    .filter(producer -> producer.token().equals(fenced.token()))
                    .forEach(Producer::interrupt);
        }
    }

    /** For one that is no producer's repeat. A known key answers before the stream does. */
    private List<MessageId> addUnnumbered(Submission submission) {
        StreamPlace place = submission.stream();
        if (place == null || repeatsAKey(submission)) {
            return addNew(submission);
        }
        StreamVerdict verdict = conflicts.verdictOn(place);
        if (verdict != StreamVerdict.PASSES) {
            write.streams().add(new Write.StreamCheck(place, verdict, false));
            throw verdict.refusal(place);
        }
        try {
            List<MessageId> ids = addNew(submission);
            write.streams().add(new Write.StreamCheck(place, verdict, false));
            return ids;
        } catch (Refusal refusal) {
            // It is judged all the same: it may be the repeat of one that was published.
            write.streams().add(new Write.StreamCheck(place, verdict, true));
            throw refusal;
        }
    }

    private boolean repeatsAKey(Submission submission) {
        return submission.publishes().get(0).key() != null
                && resolve(submission).get(0).isRepeat;
    }

    private List<MessageId> addNew(Submission submission) {
        if (submission.isPlain()) {
            List<Publish> publishes = submission.publishes();
            Target target =
                    target(publishes.get(0).address(), submission.author().grant(), publishes.size());
            if (!target.isHistory && !target.sizesData) {
                return addPlain(submission, target);
            }
        }
        List<Resolved> resolved = resolve(submission);
        Iterator<SimulatedPublish> started =
                startSimulated(resolved, submission).iterator();
        List<MessageId> ids = new ArrayList<>(resolved.size());
        for (Resolved one : resolved) {
            ids.add(
                    one.isRepeat
                            ? requireNonNull(conflicts.lookUp(requireNonNull(one.key), write))
                            : append(one, submission, started));
        }
        return ids;
    }

    /** Nearly all traffic: with nothing to refuse after its address, it needs no separate check. */
    private List<MessageId> addPlain(Submission submission, Target target) {
        List<Publish> publishes = submission.publishes();
        requireFewJobs((long) publishes.size() * target.queues);
        int first = write.batch().messages().size() + 1;
        for (Publish publish : publishes) {
            write.batch()
                    .add(new LoggedMessage(
                            target.real,
                            publish.data(),
                            null,
                            submission.author().attributesOf(publish)));
        }
        return new MessageId(MessageId.THIS_ENTRY, first).andNext(publishes.size() - 1);
    }

    private List<Resolved> resolve(Submission submission) {
        List<Resolved> resolved = new ArrayList<>(submission.publishes().size());
        Set<String> seen = null;
        long earlierJobs = jobs;
        for (Publish publish : submission.publishes()) {
            Target target = target(publish.address(), submission.author().grant(), 1);
            if (!resolved.isEmpty()) {
                // Worlds may lie in different partitions, which no write spans.
                resolved.get(0).target.sender.requireWorldOf(target.sender);
            }
            Write.Key key = null;
            boolean isRepeat = false;
            if (publish.key() != null) {
                key = submission.keyOn(target.sender, publish.key());
                seen = seen != null ? seen : new HashSet<>();
                isRepeat = !seen.add(key.name()) || conflicts.lookUp(key, write) != null;
            }
            resolved.add(new Resolved(publish, target, publish.sizeOn(target.sender, state.forest()), key, isRepeat));
        }
        requireFewJobs(jobs - earlierJobs);
        return resolved;
    }

    private static void requireFewJobs(long count) {
        if (count > Queueing.MAX_JOBS) {
            throw Refusal.tooLarge("These messages would make more than " + Queueing.MAX_JOBS
                    + " jobs in the queues that they reach. Send fewer at a time.");
        }
    }

    private List<SimulatedPublish> startSimulated(List<Resolved> resolved, Submission submission) {
        List<SimulationPlan.StartRequest> requests = new ArrayList<>();
        for (Resolved one : resolved) {
            if (one.key != null && !one.isRepeat) {
                conflicts.requireRoomFor(one.key);
            }
            Publish publish = one.publish;
            if (publish.step() != null) {
                conflicts.requireSessionOf(publish.step(), write);
            }
            if (one.target.keeps(publish) && !one.isRepeat) {
                conflicts.requireRoomToRetain(submission.ownerOr(one.target.sender.root()));
            }
            if (one.size > 0 && !one.isRepeat) {
                requests.add(new SimulationPlan.StartRequest(
                        submission.author().attributesOf(publish),
                        submission.ownerOr(one.target.sender.root()),
                        publish.address().topic(),
                        one.size,
                        one.target.sender,
                        one.target.top,
                        publish.data().length));
            }
        }
        return requests.isEmpty() ? List.of() : simulation().start(requests);
    }

    private MessageId append(Resolved one, Submission submission, Iterator<SimulatedPublish> started) {
        Publish publish = one.publish;
        if (publish.clears()) {
            new Retaining(state.retained(), write)
                    .clear(one.target.sender, publish.address().topic());
        }
        Envelope real = one.target.real;
        Envelope envelope = one.size > 0 ? new Envelope(real.topic(), real.sender(), one.size, NOBODY_YET) : real;
        int index = write.batch()
                .add(new LoggedMessage(
                        envelope, publish.data(), null, submission.author().attributesOf(publish)));
        if (one.size > 0) {
            write.batch().starts().add(new Batch.SimulationStart(index, started.next()));
        }
        if (one.target.keeps(publish)) {
            Bus sender = one.target.sender;
            new Retaining(state.retained(), write)
                    .keep(
                            new RetainedTopic(sender.id(), real.topic()),
                            one.target.reach(),
                            submission.ownerOr(sender.root()),
                            index);
        }
        if (one.key != null) {
            write.store(one.key, index);
        }
        if (publish.step() != null) {
            write.sessionSteps().add(publish.step());
        }
        return new MessageId(MessageId.THIS_ENTRY, index);
    }

    private Target target(Publish.Address address, Grant grant, long messages) {
        Target target = lastTarget != null && lastTarget.address.equals(address) ? lastTarget : targets.get(address);
        if (target == null) {
            target = find(address, grant);
            targets.put(address, target);
            pathChars += target.top.path().text().length();
        }
        grant.require("bus", target.sender.path());
        lastTarget = target;
        jobs += messages * target.queues;
        pathChars += messages * target.sender.path().text().length();
        if (pathChars > MAX_PATH_CHARS) {
            throw Refusal.tooLarge(
                    "With the paths of their buses, these messages are too large. Send fewer at a time.");
        }
        return target;
    }

    private Target find(Publish.Address address, Grant grant) {
        try {
            Forest forest = state.forest();
            Bus sender = forest.require(address.bus(), grant);
            BusRef within = address.within();
            Bus top = within == null
                    ? Route.defaultTop(sender, address.topic())
                    : Route.top(sender, within, forest, grant);
            Envelope real = new Envelope(address.topic(), sender.path(), 0, new Audience.Subtree(top.path()));
            boolean isHistory =
                    address.topic().equals(Topics.GROUP) && new Retaining(state.retained(), write).hasHistory(sender);
            return new Target(
                    address,
                    sender,
                    top,
                    real,
                    state.queues().matching(real).size(),
                    isHistory,
                    forest.sizesDataOn(sender));
        } catch (Refusal refusal) {
            // The bus may be one that another replica has just created.
            write.reliesOn().add(ChangeKind.SHAPED);
            throw refusal;
        }
    }

    private SimulationPlan simulation() {
        if (simulation == null) {
            write.reliesOn().addAll(Set.of(ChangeKind.SHAPED, ChangeKind.SIMULATED));
            simulation = new SimulationPlan(
                    state.forest(), state.traffic(), bounds, write.batch().atMicros(), arrivals);
        }
        return simulation;
    }
}
