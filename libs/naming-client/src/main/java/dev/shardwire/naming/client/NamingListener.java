package dev.shardwire.naming.client;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.naming.protocol.Sync;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Hears from a {@link NamingClient}, in order. A client calls its listeners one at a time, so one that blocks holds up
 * the others, but not the view or the client's entries. One that falls far behind hears only the net effect of what
 * happened meanwhile. What it throws is logged.
 */
public interface NamingListener {
    /** The view changed. It already shows all of these changes, and perhaps later ones. */
    default void onChanges(List<Change> changes) {}

    /** A whole sync was applied, whether or not it changed anything. */
    default void onSync(Sync.Mode mode) {}

    /** The view became current, or stopped being so. */
    default void onCurrent(boolean current) {}

    /**
     * Somebody else claimed or deleted an entry that this client registered. The client registers it again once it is
     * vacant; call {@link NamingClient#unregister} here to give it up instead.
     */
    default void onSuperseded(InstanceId id) {}

    /** A superseded entry fell vacant, and is this client's again. */
    default void onReclaimed(InstanceId id) {}

    /**
     * An operator has drained an entry that this client registered, or that drain has ended. The client hears this
     * whatever it watches.
     *
     * @param status {@code DRAINING}, or null once the entry has its own status again
     */
    default void onOverridden(InstanceId id, @Nullable Status status) {}
}
