package dev.shardwire.naming.registry;

import dev.shardwire.wire.Refusal;
import java.util.Collection;

/** Keeps one service to a single instance, if that instance is {@code unique}, over the steps of one draft. */
final class Uniqueness {
    private final Draft draft;
    private final String membersFact;
    private final String uniqueFact;
    private int members;
    private boolean hasUnique;

    Uniqueness(Draft draft, String service, Collection<Instance> instances) {
        this.draft = draft;
        membersFact = "members of " + service;
        uniqueFact = "unique in " + service;
        members = instances.size();
        hasUnique = members == 1 && instances.iterator().next().details().unique();
    }

    /** Only a unique instance relies on who the members are, so ordinary ones join on many replicas without conflict. */
    void join(Details details, boolean isNew) {
        int others = isNew ? members : members - 1;
        draft.relyOn(uniqueFact);
        if (details.unique() || hasUnique) {
            draft.relyOn(membersFact);
            if (others > 0) {
                String detail = "%s must have one instance, and has another. Unregister it, or use its id.";
                throw new Refusal(
                        409,
                        "not-unique",
                        detail.formatted(Refusal.quote(details.id().service())));
            }
            draft.mark(uniqueFact);
        }
        draft.mark(membersFact);
        members = others + 1;
        hasUnique = details.unique();
    }

    void leave() {
        draft.mark(membersFact);
        members--;
        hasUnique = false;
    }
}
