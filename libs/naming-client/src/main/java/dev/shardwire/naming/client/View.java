package dev.shardwire.naming.client;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Entry;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Who is registered, as far as this client knows. Answers from memory, on any thread, also while disconnected. */
public interface View {
    /** The names of the watched services that have an instance. */
    Set<String> services();

    /** A service's instances in order of id, draining and unconfirmed ones included. */
    List<Entry> instances(String service);

    Optional<Entry> find(String service, String id);

    /** Whether the entry is kept only because its owner may yet register it in the new epoch. */
    boolean isUnconfirmed(String service, String id);

    /** Whether changes are arriving as they happen. If not, the view is the last one known. */
    boolean isCurrent();

    /** How far the view has come; empty until the first sync. */
    Optional<Cursor> cursor();
}
