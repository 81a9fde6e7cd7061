package dev.shardwire.naming.client;

import dev.shardwire.naming.protocol.Entry;

/**
 * A net change of the view.
 *
 * @param entry the entry as it is now or, if it was removed, as it last was
 */
public record Change(Kind kind, Entry entry) {
    public enum Kind {
        ADDED,
        /** Its addresses, metadata, status or status override differ. */
        UPDATED,
        REMOVED
    }
}
