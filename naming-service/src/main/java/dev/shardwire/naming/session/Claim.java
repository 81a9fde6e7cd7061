package dev.shardwire.naming.session;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.registry.Details;
import dev.shardwire.naming.registry.Draft;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Ownership;
import org.jspecify.annotations.Nullable;

/**
 * An entry that a socket wants to hold.
 *
 * @param isNew whether it displaces another owner; if not, it is a returning session's
 * @param claimed when the registry granted it, if known
 */
public record Claim(
        Details details, boolean isNew, @Nullable Cursor claimed) {

    static Claim granted(Instance instance) {
        return new Claim(instance.details(), false, instance.claimed());
    }

    InstanceId id() {
        return details.id();
    }

    /** A new claim is always written, as only Redis can tell that it has displaced every other owner. */
    boolean isMetBy(@Nullable Instance ours) {
        return ours != null && !isNew && ours.details().saysTheSameAs(details);
    }

    Instance writeTo(Draft draft, String session) {
        return isNew ? Ownership.claim(draft, details, session) : Ownership.reclaim(draft, details, session, claimed);
    }

    /** A session's own record of an earlier grant may be later than that of a registry restored from a copy. */
    Claim after(Instance held) {
        boolean knowsBetter = !isNew && claimed != null && claimed.compareTo(held.claimed()) > 0;
        return new Claim(details, false, knowsBetter ? claimed : held.claimed());
    }
}
