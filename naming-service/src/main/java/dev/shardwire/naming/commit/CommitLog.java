package dev.shardwire.naming.commit;

import dev.shardwire.naming.registry.Draft;
import dev.shardwire.wire.Refusal;
import java.util.function.Consumer;

/** Where batches become history: Redis, or a simulation of it. */
public interface CommitLog {
    /**
     * In one step: refuses the draft if its epoch is over, or if a log entry after its position wrote a name that it
     * read; or else stores its steps and appends them, if there are any, to the log. The verdict comes later, on the
     * replica's thread, or never.
     */
    void commit(Draft draft, Consumer<Verdict> onVerdict);

    sealed interface Verdict {}

    /**
     * @param position the log's last entry now
     * @param revisionBefore the revision that the batch follows
     */
    record Committed(long position, long revisionBefore) implements Verdict {}

    /** @param position the log's last entry, which the replica must reach before it decides again */
    record Conflict(long position) implements Verdict {}

    /** The replica must load the next epoch before it decides again. */
    record EpochOver() implements Verdict {}

    /** Redis has no room for a draft that {@linkplain Draft#needsRoom needs it}, and wrote nothing. */
    record Full(Refusal refusal) implements Verdict {}

    /** The batch may or may not have been written. */
    record Failed(Refusal refusal) implements Verdict {}
}
