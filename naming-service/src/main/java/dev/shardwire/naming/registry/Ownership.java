package dev.shardwire.naming.registry;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.wire.Refusal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Who gets an id. Each rule throws a {@link Refusal} before it writes, and repeating one changes nothing. */
public final class Ownership {
    public static final String SUPERSEDED = "superseded";

    private Ownership() {}

    /**
     * A new claim, which wins.
     *
     * @param session null over REST, where repeating a claim renews its lease
     */
    public static Instance claim(Draft draft, Details details, @Nullable String session) {
        Instance held = draft.find(details.id());
        if (held == null
                || !Objects.equals(held.session(), session)
                || !held.details().saysTheSameAs(details)) {
            return draft.put(details, session, null, details.ttlSeconds() > 0);
        }
        if (held.hasLease()) {
            draft.renew(held);
        }
        return held;
    }

    /**
     * A returning session's claim, which yields to any other owner. The exception is an owner that it had already
     * displaced before history was lost: that one is back only because Redis forgot.
     *
     * @param claimed when the registry granted the claim, if the session knows
     */
    public static Instance reclaim(Draft draft, Details details, String session, @Nullable Cursor claimed) {
        Cursor inEarlierEpoch = claimed != null && claimed.epoch().compareTo(draft.epoch()) < 0 ? claimed : null;
        Instance held = draft.find(details.id());
        if (held == null || (inEarlierEpoch != null && !held.belongsTo(session) && isOlder(held, inEarlierEpoch))) {
            return draft.put(details, session, inEarlierEpoch, true);
        }
        if (!held.belongsTo(session)) {
            throw new Refusal(
                    409,
                    SUPERSEDED,
                    Refusal.quote(details.id().toString())
                            + " has another owner. Wait for 'vacant', or claim it anew.");
        }
        return held.details().saysTheSameAs(details) ? held : draft.put(details, session, inEarlierEpoch, true);
    }

    /** Removes an entry only if it is the session's own. */
    public static void release(Draft draft, InstanceId id, String session, Tombstone.Reason reason) {
        Instance held = draft.find(id);
        if (held != null && held.belongsTo(session)) {
            draft.bury(held, reason);
        }
    }

    /** Removes an entry, whoever owns it. */
    public static void delete(Draft draft, InstanceId id) {
        Instance held = draft.find(id);
        if (held == null) {
            throw notFound(id);
        }
        draft.bury(held, Tombstone.Reason.UNREGISTERED);
    }

    public static Refusal notFound(InstanceId id) {
        return Refusal.notFound("The service %s has no instance %s. GET /v1/tombstones says why one left."
                .formatted(Refusal.quote(id.service()), Refusal.quote(id.id())));
    }

    private static boolean isOlder(Instance held, Cursor claimed) {
        return held.claimed().compareTo(claimed) < 0;
    }
}
