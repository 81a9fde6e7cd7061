package dev.shardwire.cloud;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Status;
import org.jspecify.annotations.Nullable;

/**
 * An application event: an operator has drained this application's entry, or that drain has ended. Callers stop choosing
 * a drained instance by themselves, so listen only to stop other work, such as admitting players.
 *
 * @param status {@code DRAINING}, or null once the entry has its own status again
 */
public record StatusOverrideEvent(InstanceId id, @Nullable Status status) {
    public boolean isDrained() {
        return status == Status.DRAINING;
    }
}
