package dev.shardwire.bus.commit;

import dev.shardwire.bus.log.Batch;
import dev.shardwire.bus.retained.Reach;
import dev.shardwire.bus.retained.RetainedTopic;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An entry and the conditions on which it may be appended. An empty entry is not appended, but its conditions are
 * still checked: that is how a refusal is known not to come from a replica that lags.
 *
 * @param keys keys that must be new, each with the index of its message, or {@link #UNUSED}
 * @param newKeys how many of them each owner stores
 * @param streams in the order of their publishes
 * @param rootClaims that must still stand
 * @param retainedCounts how many values these topics keep from now on, even if that is fewer
 */
public record Write(
        Batch batch,
        Set<ChangeKind> reliesOn,
        Set<ChangeKind> marks,
        Map<String, Integer> keys,
        Map<String, Integer> newKeys,
        List<StreamCheck> streams,
        List<Claim> producers,
        List<String> rootClaims,
        List<RetainedValue> retainedValues,
        Map<RetainedTopic, Integer> retainedCounts,
        Set<SessionStep> sessionSteps,
        QueueWrite queues) {
    /** The key of a refused publish: it is looked up, in case this is a repeat, but not stored. */
    public static final int UNUSED = 0;

    /** A producer that must still hold {@code token}, and the runs to store for it. */
    public record Claim(String producer, String token, String runs) {}

    /** @param isRefused whether the publish is left out although its stream would take it */
    public record StreamCheck(StreamPlace place, StreamVerdict expected, boolean isRefused) {}

    /** The message of this index is kept, and counts against the owner's share. */
    public record RetainedValue(RetainedTopic topic, Reach reach, String owner, int index) {}

    /** @param name holds the bus and the subject too, as a key counts only for those */
    record Key(String name, String owner) {}

    Write(long nowMicros) {
        this(
                new Batch(nowMicros),
                EnumSet.noneOf(ChangeKind.class),
                EnumSet.noneOf(ChangeKind.class),
                new LinkedHashMap<>(),
                new LinkedHashMap<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new HashMap<>(),
                new LinkedHashSet<>(),
                new QueueWrite());
    }

    /** Each takes the place of what its session held, and a client cannot return before its will is out. */
    public boolean hasOnlyWills() {
        return !batch.messages().isEmpty()
                && sessionSteps.stream().filter(SessionStep::isWill).count()
                        == batch.messages().size();
    }

    /** Those whose shares it draws on. */
    public Set<String> owners() {
        Set<String> owners = new HashSet<>(newKeys.keySet());
        streams.forEach(check -> owners.add(check.place.owner()));
        retainedValues.forEach(value -> owners.add(value.owner));
        queues.jobs().keySet().forEach(inflow -> owners.add(inflow.queue().owner()));
        return owners;
    }

    /** Has Redis check that the key is new, and returns the message of this write that has it already. */
    @Nullable
    MessageId check(Key key) {
        int index = keys.computeIfAbsent(key.name, unseen -> UNUSED);
        return index == UNUSED ? null : new MessageId(MessageId.THIS_ENTRY, index);
    }

    void store(Key key, int messageIndex) {
        keys.put(key.name, messageIndex);
        newKeys.merge(key.owner, 1, Integer::sum);
    }
}
