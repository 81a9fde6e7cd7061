package dev.shardwire.bus.commit;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.commit.Addresses.Target;
import dev.shardwire.bus.log.Batch;
import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.retained.RetainedTopic;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.simulation.SimulatedPublish;
import dev.shardwire.bus.simulation.SimulationPlan;
import dev.shardwire.bus.topology.Bus;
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

    private final State state;
    private final SimulationPlan.Bounds bounds;
    private final Conflicts conflicts;
    private final Write write;
    private final Addresses addresses;
    private final Arrivals arrivals;
    private final Queueing queueing;

    private final Map<Producer, Producer.Draft> drafts = new HashMap<>();
    private @Nullable SimulationPlan simulation;

    private record Resolved(Publish publish, Target target, double size, Write.@Nullable Key key, boolean isRepeat) {}

    PublishPlan(State state, long nowMicros, SimulationPlan.Bounds bounds, Conflicts conflicts) {
        this.state = state;
        this.bounds = bounds;
        this.conflicts = conflicts;
        write = new Write(nowMicros);
        write.reliesOn().add(ChangeKind.MOVED);
        write.reliesOn().add(ChangeKind.QUEUES);
        write.reliesOn().add(ChangeKind.SIZING);
        addresses = new Addresses(state, write);
        arrivals = new Arrivals(write.batch(), state);
        queueing = new Queueing(state, conflicts, write);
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
        return addresses.fillAnEntry();
    }

    /** Adds all of the submission, or throws its refusal and adds none. */
    List<MessageId> add(Submission submission) {
        Producer producer = submission.producer();
        if (producer == null) {
            return addUnnumbered(submission);
        }
        Producer.Draft draft = drafts.computeIfAbsent(producer, Producer::draft);
        MessageId earlier =
                draft.earlier(submission.seq(), submission.publishes().size());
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
            Target target = addresses.target(
                    submission.publishes().get(0).address(), submission.author().grant());
            if (!target.isHistory() && !target.sizesData()) {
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
        addresses.count(target, publishes.size());
        Addresses.requireFewJobs((long) publishes.size() * target.queues());
        int first = write.batch().messages().size() + 1;
        for (Publish publish : publishes) {
            write.batch()
                    .add(new LoggedMessage(
                            target.real(),
                            publish.data(),
                            null,
                            submission.author().attributesOf(publish)));
        }
        return new MessageId(MessageId.THIS_ENTRY, first).andNext(publishes.size() - 1);
    }

    private List<Resolved> resolve(Submission submission) {
        List<Resolved> resolved = new ArrayList<>(submission.publishes().size());
        Set<String> seen = null;
        long earlierJobs = addresses.jobs();
        for (Publish publish : submission.publishes()) {
            Target target =
                    addresses.target(publish.address(), submission.author().grant());
            addresses.count(target, 1);
            if (!resolved.isEmpty()) {
                // Worlds may lie in different partitions, which no write spans.
                resolved.get(0).target.sender().requireWorldOf(target.sender());
            }
            Write.Key key = null;
            boolean isRepeat = false;
            if (publish.key() != null) {
                key = submission.keyOn(target.sender(), publish.key());
                seen = seen != null ? seen : new HashSet<>();
                isRepeat = !seen.add(key.name()) || conflicts.lookUp(key, write) != null;
            }
            resolved.add(new Resolved(publish, target, publish.sizeOn(target.sender(), state.forest()), key, isRepeat));
        }
        Addresses.requireFewJobs(addresses.jobs() - earlierJobs);
        return resolved;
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
                conflicts.requireRoomToRetain(
                        submission.ownerOr(one.target.sender().root()));
            }
            if (one.size > 0 && !one.isRepeat) {
                requests.add(new SimulationPlan.StartRequest(
                        submission.author().attributesOf(publish),
                        submission.ownerOr(one.target.sender().root()),
                        publish.address().topic(),
                        one.size,
                        one.target.sender(),
                        one.target.top(),
                        publish.data().length));
            }
        }
        return requests.isEmpty() ? List.of() : simulation().start(requests);
    }

    private MessageId append(Resolved one, Submission submission, Iterator<SimulatedPublish> started) {
        Publish publish = one.publish;
        if (publish.clears()) {
            new Retaining(state.retained(), write)
                    .clear(one.target.sender(), publish.address().topic());
        }
        Envelope real = one.target.real();
        Envelope envelope = one.size > 0 ? new Envelope(real.topic(), real.sender(), one.size, NOBODY_YET) : real;
        int index = write.batch()
                .add(new LoggedMessage(
                        envelope, publish.data(), null, submission.author().attributesOf(publish)));
        if (one.size > 0) {
            write.batch().starts().add(new Batch.SimulationStart(index, started.next()));
        }
        if (one.target.keeps(publish)) {
            Bus sender = one.target.sender();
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

    private SimulationPlan simulation() {
        if (simulation == null) {
            write.reliesOn().addAll(Set.of(ChangeKind.SHAPED, ChangeKind.SIMULATED));
            simulation = new SimulationPlan(
                    state.forest(), state.traffic(), bounds, write.batch().atMicros(), arrivals);
        }
        return simulation;
    }
}
