package dev.shardwire.naming.session;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Overridden;
import dev.shardwire.naming.protocol.Status;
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
 * @param heard what the owner was last told of an override; null if nothing
 */
public record Claim(
        Details details,
        boolean isNew,
        @Nullable Cursor claimed,
        @Nullable Overridden heard) {
    static Claim granted(Instance instance, @Nullable Overridden heard) {
        return new Claim(instance.details(), false, instance.claimed(), heard);
    }

    Claim hearing(Overridden news) {
        return new Claim(details, isNew, claimed, news);
    }

    boolean heardOfADrain() {
        return heard != null && heard.statusOverride() == Status.DRAINING;
    }

    InstanceId id() {
        return details.id();
    }

    /** A new claim is always written, as only Redis can tell that it has displaced every other owner. */
    boolean isMetBy(@Nullable Instance ours) {
        return ours != null && !isNew && ours.details().saysTheSameAs(details);
    }

    Instance writeTo(Draft draft, String session) {
        return isNew
                ? Ownership.claim(draft, details, session, heard)
                : Ownership.reclaim(draft, details, session, claimed, heard);
    }

    /** A session's own record of an earlier grant may be later than that of a registry restored from a copy. */
    Claim after(Instance held) {
        boolean knowsBetter = !isNew && claimed != null && claimed.compareTo(held.claimed()) > 0;
        return new Claim(details, false, knowsBetter ? claimed : held.claimed(), heard);
    }
}
