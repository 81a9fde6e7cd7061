package dev.shardwire.bus.commit;

import dev.shardwire.bus.log.Entry;
import dev.shardwire.bus.log.Message;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.simulation.Advance;
import dev.shardwire.bus.simulation.Launch;
import dev.shardwire.bus.topology.Bus;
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
    private final Advance.Bounds bounds;
    private final Keys keys;
    private final Write write;
    private final Arrivals arrivals;
    private final Map<Publish.Address, Target> targets = new HashMap<>();
    private final Map<Producer, Producer.Draft> drafts = new HashMap<>();
    private @Nullable Advance advance;
    private @Nullable Target lastTarget;
    private long pathChars;

    /** What Redis has said of the keys in earlier attempts. */
    static final class Keys {
        final Map<String, MessageId> known = new HashMap<>();
        boolean full;
    }

    private record Target(Publish.Address address, Bus sender, Bus top, Envelope real) {}

    private record Resolved(
            Publish publish, Target target, @Nullable String key, boolean isRepeat) {}

    PublishPlan(State state, long nowMicros, Advance.Bounds bounds, Keys keys) {
        this.state = state;
        this.bounds = bounds;
        this.keys = keys;
        write = new Write(nowMicros);
        write.reliesOn().add(Mark.MOVED);
        arrivals = new Arrivals(write.entry(), state.forest());
    }

    /** Brings the simulation up to now, and says whether there is room left for new simulated messages. */
    boolean simulate() {
        write.reliesOn().addAll(Set.of(Mark.SHAPED, Mark.SIMULATED));
        return advance().takeDueSteps(arrivals) && advance().launchedBytes() < Committer.BATCH_BYTES;
    }

    boolean isFull() {
        return pathChars > Committer.BATCH_BYTES;
    }

    /** Adds all of the submission, or throws its refusal and adds none. */
    List<MessageId> add(Submission submission) {
        Producer producer = submission.producer();
        if (producer == null) {
            return addNew(submission);
        }
        Producer.Draft draft = drafts.computeIfAbsent(producer, Producer::draft);
        MessageId earlier = draft.earlier(submission.seq());
        if (earlier != null) {
            return List.of(earlier);
        }
        List<MessageId> ids = addNew(submission);
        draft.add(submission.seq(), ids.get(0));
        return ids;
    }

    Write finish() {
        if (advance != null) {
            write.entry().progress().addAll(advance.progress());
        }
        if (write.entry().isSimulating()) {
            write.marks().add(Mark.SIMULATED);
        }
        drafts.values().forEach(draft -> draft.claimIn(write));
        return write;
    }

    /** Returns the branches that ended in this entry. */
    List<Dropped> committed(String idPrefix) {
        drafts.values().forEach(draft -> draft.committed(idPrefix));
        return arrivals.dropped();
    }

    void interrupt(String producerToken) {
        drafts.keySet().stream()
                .filter(producer -> producer.token().equals(producerToken))
                .forEach(Producer::interrupt);
    }

    private List<MessageId> addNew(Submission submission) {
        if (submission.publishes().size() == 1) {
            Publish only = submission.publishes().get(0);
            if (only.size() == 0 && only.key() == null) {
                // Nearly all traffic: with nothing to refuse after its address, it needs no separate check.
                Envelope envelope = target(only.address(), submission.author().grant()).real;
                int index = write.entry().add(new Message(envelope, only.data(), null));
                return List.of(new MessageId(MessageId.THIS_ENTRY, index));
            }
        }
        List<Resolved> resolved = resolve(submission);
        Iterator<Launch> launches = launch(resolved).iterator();
        List<MessageId> ids = new ArrayList<>(resolved.size());
        for (Resolved one : resolved) {
            ids.add(one.isRepeat ? firstUseOf(one.key) : append(one, launches));
        }
        return ids;
    }

    private List<Resolved> resolve(Submission submission) {
        List<Resolved> resolved = new ArrayList<>(submission.publishes().size());
        Set<String> seen = null;
        for (Publish publish : submission.publishes()) {
            Target target = target(publish.address(), submission.author().grant());
            String key = null;
            boolean isRepeat = false;
            if (publish.key() != null) {
                key = target.sender.id()
                        + '\n'
                        + publish.key()
                        + '\n'
                        + submission.author().subject();
                seen = seen != null ? seen : new HashSet<>();
                isRepeat = !seen.add(key) || isUsed(key);
            }
            resolved.add(new Resolved(publish, target, key, isRepeat));
        }
        return resolved;
    }

    private boolean isUsed(String key) {
        return keys.known.containsKey(key) || write.keys().computeIfAbsent(key, unseen -> Write.UNUSED) != Write.UNUSED;
    }

    private MessageId firstUseOf(@Nullable String key) {
        MessageId known = keys.known.get(key);
        return known != null
                ? known
                : new MessageId(MessageId.THIS_ENTRY, write.keys().getOrDefault(key, Write.UNUSED));
    }

    private List<Launch> launch(List<Resolved> resolved) {
        List<Advance.Departure> departures = new ArrayList<>();
        for (Resolved one : resolved) {
            if (keys.full && one.key != null && !one.isRepeat) {
                throw Refusal.tooMany("Too many keys were used in the last minutes (shardwire.bus.max-keys). "
                        + "At high rates, number the publishes with 'producer' and 'seq' instead.");
            }
            Publish publish = one.publish;
            if (publish.size() > 0 && !one.isRepeat) {
                departures.add(new Advance.Departure(
                        publish.address().topic(),
                        publish.size(),
                        one.target.sender,
                        one.target.top,
                        publish.data().length));
            }
        }
        return departures.isEmpty() ? List.of() : advance().launch(departures);
    }

    private MessageId append(Resolved one, Iterator<Launch> launches) {
        Publish publish = one.publish;
        Envelope real = one.target.real;
        Envelope envelope =
                publish.size() > 0 ? new Envelope(real.topic(), real.sender(), publish.size(), NOBODY_YET) : real;
        int index = write.entry().add(new Message(envelope, publish.data(), null));
        if (publish.size() > 0) {
            write.entry().starts().add(new Entry.Start(index, launches.next()));
        }
        if (one.key != null) {
            write.keys().put(one.key, index);
        }
        return new MessageId(MessageId.THIS_ENTRY, index);
    }

    private Target target(Publish.Address address, Grant grant) {
        Target target = lastTarget != null && lastTarget.address.equals(address) ? lastTarget : targets.get(address);
        if (target == null) {
            target = find(address, grant);
            targets.put(address, target);
            pathChars += target.top.path().text().length();
        }
        grant.require("bus", target.sender.path());
        lastTarget = target;
        pathChars += target.sender.path().text().length();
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
            Bus top = Route.top(
                    sender,
                    address.within() == null
                            ? null
                            : forest.require(address.within(), grant.withAncestorsOf(sender.path())));
            Envelope real = new Envelope(address.topic(), sender.path(), 0, new Audience.Subtree(top.path()));
            return new Target(address, sender, top, real);
        } catch (Refusal refusal) {
            // The bus may be one that another replica has just created.
            write.reliesOn().add(Mark.SHAPED);
            throw refusal;
        }
    }

    private Advance advance() {
        if (advance == null) {
            advance = new Advance(
                    state.forest(), state.traffic(), bounds, write.entry().atMicros());
        }
        return advance;
    }
}
