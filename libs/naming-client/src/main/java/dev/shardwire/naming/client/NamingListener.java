package dev.shardwire.naming.client;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Sync;
import java.util.List;

/** Hears from a {@link NamingClient} on its event loop, so it must not block. */
public interface NamingListener {
    /** The view changed. It already shows all of these changes. */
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
}
