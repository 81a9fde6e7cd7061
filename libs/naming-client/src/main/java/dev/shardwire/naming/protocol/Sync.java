package dev.shardwire.naming.protocol;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * Brings a view up to a revision.
 *
 * @param graceMs how long to keep an entry that was heard of under an earlier epoch and is missing from this one
 * @param more whether further parts follow; a sync is applied only when its last part has come
 * @param stale whether the replica that sent it is cut off from Redis, so that later changes may exist
 */
public record Sync(
        Mode mode,
        String epoch,
        long revision,
        long graceMs,
        List<Entry> entries,
        List<Tombstone> tombstones,
        boolean more,
        boolean stale) {

    public Sync {
        // A gateway's view keeps an entry for every connected player, and this halves it.
        entries = entries.stream().map(Entry::sharingTexts).toList();
    }

    public enum Mode {
        /** Every watched entry. */
        @JsonProperty("snapshot")
        SNAPSHOT,
        /** The latest state of each watched instance that changed since the client's cursor. */
        @JsonProperty("delta")
        DELTA
    }

    public Cursor cursor() {
        return new Cursor(epoch, revision);
    }
}
