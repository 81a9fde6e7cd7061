package dev.shardwire.bus.commit;

import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What Redis has said of a batch's keys and streams in turning down its earlier plans. */
final class Conflicts {
    private final Map<String, MessageId> knownKeys = new HashMap<>();
    private final Set<String> ownersOutOfKeys = new HashSet<>();
    /** By identity, because a message and its repeat may be in one batch. */
    private final IdentityHashMap<StreamPlace, StreamVerdict> streamVerdicts = new IdentityHashMap<>(0);

    void learn(CommitResult result, Write turnedDown) {
        if (result instanceof CommitResult.KnownKeys known) {
            known.messageIds().forEach((key, id) -> knownKeys.put(key, MessageId.parse(id)));
        } else if (result instanceof CommitResult.TooManyKeys tooMany) {
            ownersOutOfKeys.addAll(tooMany.owners());
        } else if (result instanceof CommitResult.Streams streams) {
            List<Write.StreamCheck> checks = turnedDown.streams();
            for (int i = 0; i < checks.size(); i++) {
                streamVerdicts.put(checks.get(i).place(), streams.verdicts().get(i));
            }
        }
    }

    /** The message that was published under this key before the batch. */
    @Nullable
    MessageId idOf(String key) {
        return knownKeys.get(key);
    }

    boolean isOutOfKeys(String owner) {
        return ownersOutOfKeys.contains(owner);
    }

    StreamVerdict verdictOn(StreamPlace place) {
        return streamVerdicts.getOrDefault(place, StreamVerdict.PASSES);
    }
}
