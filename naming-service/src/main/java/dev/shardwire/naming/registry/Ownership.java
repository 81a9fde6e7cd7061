package dev.shardwire.naming.registry;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Overridden;
import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.wire.Refusal;
import java.util.Objects;
import java.util.function.Predicate;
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
        return claim(draft, details, session, null);
    }

    /** @param heard what the owner last heard of an override */
    public static Instance claim(Draft draft, Details details, @Nullable String session, @Nullable Overridden heard) {
        Instance held = draft.find(details.id());
        if (held == null
                || !Objects.equals(held.session(), session)
                || !held.details().saysTheSameAs(details)) {
            return draft.put(details, session, null, heard, details.ttlSeconds() > 0);
        }
        if (held.hasLease()) {
            draft.renew(held);
        }
        return Overrides.restore(draft, held, heard);
    }

    /**
     * A claim over REST, which may repeat what a read returned. A socket's entry reads like one that never expires, and
     * must not become one.
     *
     * @param copied the version that the request names, if it is such a copy
     * @param namesUnique whether the request says what {@code unique} is, which no read shows
     */
    public static Instance put(Draft draft, Details given, @Nullable Cursor copied, boolean namesUnique) {
        Instance held = draft.find(given.id());
        boolean isForEver = given.ttlSeconds() == 0;
        boolean isOnSocket = held != null && held.session() != null;
        boolean isRepeat = copied != null || (isOnSocket && isForEver);
        Details details = held != null && isRepeat ? given.withUnshownOf(held.details(), namesUnique) : given;
        if (held != null && isOnSocket && isForEver) {
            if (held.details().saysTheSameAs(details)) {
                return held;
            }
            throw notPermanent(
                    given.id(), "lives as long as a socket. PATCH drains it, and 'ttlSeconds' above 0 takes it over.");
        }
        if (isForEver
                && copied != null
                && (held == null || (held.hasLease() && !held.version().equals(copied)))) {
            throw notPermanent(
                    given.id(),
                    "has gone or changed since it was read, and may have been a socket's. To register it for ever, leave out 'epoch' and 'revision'.");
        }
        return claim(draft, details, null);
    }

    /**
     * A returning session's claim, which yields to any other owner. The exception is an owner that it had already
     * displaced before history was lost: that one is back only because Redis forgot.
     *
     * @param claimed when the registry granted the claim, if the session knows
     */
    public static Instance reclaim(
            Draft draft, Details details, String session, @Nullable Cursor claimed, @Nullable Overridden heard) {
        Cursor inEarlierEpoch = claimed != null && claimed.epoch().compareTo(draft.epoch()) < 0 ? claimed : null;
        Instance held = draft.find(details.id());
        if (held == null || (inEarlierEpoch != null && !held.belongsTo(session) && isOlder(held, inEarlierEpoch))) {
            return draft.put(details, session, inEarlierEpoch, heard, true);
        }
        if (!held.belongsTo(session)) {
            throw new Refusal(
                    409,
                    SUPERSEDED,
                    Refusal.quote(details.id().toString())
                            + " has another owner. Wait for 'vacant', or claim it anew.");
        }
        return held.details().saysTheSameAs(details)
                ? Overrides.restore(draft, held, heard)
                : draft.put(details, session, inEarlierEpoch, heard, true);
    }

    /**
     * Renews a lease whose owner does not repeat the entry.
     *
     * @param isOwners whether the entry is still what that owner registered; if not, it must register again
     */
    public static Instance renew(Draft draft, InstanceId id, Predicate<Details> isOwners) {
        Instance held = require(draft, id);
        if (!isOwners.test(held.details())) {
            throw Refusal.notFound(
                    Refusal.quote(id.toString()) + " is not what you last registered. Register it again.");
        }
        return claim(draft, held.details(), null);
    }

    /** Removes an entry only if it is the session's own. */
    public static void release(Draft draft, InstanceId id, String session, Tombstone.Reason reason) {
        Instance held = draft.find(id);
        if (held != null && held.belongsTo(session)) {
            draft.bury(held, reason);
        }
    }

    /** Removes an entry, whoever owns it, and even if Redis has lost it. */
    public static void delete(Draft draft, InstanceId id) {
        if (!draft.buryLost(id, Tombstone.Reason.UNREGISTERED)) {
            draft.bury(require(draft, id), Tombstone.Reason.UNREGISTERED);
        }
    }

    public static Instance require(Draft draft, InstanceId id) {
        Instance held = draft.find(id);
        if (held == null) {
            throw notFound(id);
        }
        return held;
    }

    public static Refusal notFound(InstanceId id) {
        return Refusal.notFound("The service %s has no instance %s. GET /v1/tombstones says why one left."
                .formatted(Refusal.quote(id.service()), Refusal.quote(id.id())));
    }

    private static Refusal notPermanent(InstanceId id, String why) {
        return new Refusal(409, "not-permanent", Refusal.quote(id.toString()) + " " + why);
    }

    private static boolean isOlder(Instance held, Cursor claimed) {
        return held.claimed().compareTo(claimed) < 0;
    }
}
