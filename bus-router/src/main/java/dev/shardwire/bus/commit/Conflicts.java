package dev.shardwire.bus.commit;

import dev.shardwire.wire.Refusal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What Redis has said of a batch's keys, streams, retained values, jobs and sessions in turning down its earlier plans. */
final class Conflicts {
    private final Map<String, MessageId> knownKeys = new HashMap<>();
    private final Set<String> ownersOutOfKeys = new HashSet<>();
    private final Set<String> ownersOutOfRoom = new HashSet<>();

    private final Map<CommitResult.QueuesFull.Inflow, Integer> roomInQueues = new HashMap<>();
    private final Set<String> changedQueueIds = new HashSet<>();
    private final Set<String> lostSessionTokens = new HashSet<>();
    /** By identity, because a message and its repeat may be in one batch. */
    private final IdentityHashMap<StreamPlace, StreamVerdict> streamVerdicts = new IdentityHashMap<>(0);

    void learn(CommitResult result, Write turnedDown) {
        if (result instanceof CommitResult.KnownKeys known) {
            known.messageIds().forEach((key, id) -> knownKeys.put(key, MessageId.parse(id)));
        } else if (result instanceof CommitResult.TooManyKeys tooMany) {
            ownersOutOfKeys.addAll(tooMany.owners());
        } else if (result instanceof CommitResult.RetainedFull full) {
            ownersOutOfRoom.addAll(full.owners());
        } else if (result instanceof CommitResult.QueuesFull full) {
            roomInQueues.putAll(full.room());
        } else if (result instanceof CommitResult.QueuesChanged changed) {
            changedQueueIds.addAll(changed.queueIds());
        } else if (result instanceof CommitResult.SessionsLost lost) {
            lostSessionTokens.addAll(lost.tokens());
        } else if (result instanceof CommitResult.Streams streams) {
            List<Write.StreamCheck> checks = turnedDown.streams();
            for (int i = 0; i < checks.size(); i++) {
                streamVerdicts.put(checks.get(i).place(), streams.verdicts().get(i));
            }
        }
    }

    /** The message that has this key, as far as is known. Redis is asked, even if the publish is refused. */
    @Nullable
    MessageId lookUp(Write.Key key, Write planned) {
        MessageId known = knownKeys.get(key.name());
        return known != null ? known : planned.check(key);
    }

    void requireRoomFor(Write.Key key) {
        if (ownersOutOfKeys.contains(key.owner())) {
            throw Refusal.tooMany(
                    "This sender has used up its share of keys for these minutes (shardwire.bus.max-keys). "
                            + "At high rates, number the publishes with 'producer' and 'seq' instead.");
        }
    }

    void requireRoomToRetain(String owner) {
        if (ownersOutOfRoom.contains(owner)) {
            throw Refusal.tooMany("This sender has used up its share of the room for retained values"
                    + " (shardwire.bus.max-retained-size). Clear some with DELETE /v1/retained.");
        }
    }

    /** Redis checks all steps before it takes any, so it would not notice a will that is twice in one write. */
    void requireSessionOf(SessionStep step, Write planned) {
        if (lostSessionTokens.contains(step.token())
                || (step.isWill() && planned.sessionSteps().contains(step))) {
            throw SessionStep.lost();
        }
    }

    /** How many of its jobs the write may have. */
    int roomFor(QueueWrite.Inflow inflow) {
        return roomInQueues.isEmpty()
                ? Integer.MAX_VALUE
                : roomInQueues.getOrDefault(
                        new CommitResult.QueuesFull.Inflow(inflow.queue().id(), inflow.subject()), Integer.MAX_VALUE);
    }

    boolean hasChanged(String queueId) {
        return changedQueueIds.contains(queueId);
    }

    StreamVerdict verdictOn(StreamPlace place) {
        return streamVerdicts.getOrDefault(place, StreamVerdict.PASSES);
    }
}
