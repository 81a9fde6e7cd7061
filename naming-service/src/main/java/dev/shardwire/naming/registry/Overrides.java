package dev.shardwire.naming.registry;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Overridden;
import dev.shardwire.naming.protocol.Status;
import org.jspecify.annotations.Nullable;

/**
 * An operator's override of a status. It can only drain: one that said {@code up} would keep sending work to a server
 * that is shutting down. It belongs to the entry, so it stays whoever writes that, and ends with it.
 */
public final class Overrides {
    private Overrides() {}

    public static Instance set(Draft draft, InstanceId id, boolean drained) {
        Instance held = Ownership.require(draft, id);
        return set(draft, held, held.details(), drained);
    }

    /** @param details what the entry says from now on */
    public static Instance set(Draft draft, Instance held, Details details, boolean drained) {
        // An entry of an earlier epoch is written even if it agrees, or a lost override could still replace this one.
        boolean isSettled = held.drained() == drained && held.version().epoch().equals(draft.epoch());
        return isSettled && held.details().saysTheSameAs(details) ? held : draft.edit(held, details, drained);
    }

    /**
     * Whether the stored entry is from before this epoch, and something says otherwise of its override. It is then written
     * again, even unchanged: an owner believes only a version that is later than the one that it heard of.
     *
     * @param drained what {@link Registry#isDrained} makes of it
     */
    public static boolean isDisputed(Instance held, String epoch, boolean drained, @Nullable Overridden heard) {
        boolean ownerDisagrees = heard != null && (heard.statusOverride() == Status.DRAINING) != held.drained();
        return !held.version().epoch().equals(epoch) && (ownerDisagrees || drained != held.drained());
    }

    /** Puts back the latest override, or its end, if Redis has lost that. */
    static Instance restore(Draft draft, Instance held, @Nullable Overridden heard) {
        boolean drained = draft.isDrained(held.id(), heard);
        return isDisputed(held, draft.epoch(), drained, heard) ? draft.edit(held, held.details(), drained) : held;
    }
}
