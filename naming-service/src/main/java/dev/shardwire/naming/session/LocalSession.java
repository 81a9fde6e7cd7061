package dev.shardwire.naming.session;

import static java.util.Objects.requireNonNull;

import dev.shardwire.naming.commit.Command;
import dev.shardwire.naming.commit.Committer;
import dev.shardwire.naming.liveness.Disconnect;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Overridden;
import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.naming.registry.Draft;
import dev.shardwire.naming.registry.Holder;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Overrides;
import dev.shardwire.naming.registry.Ownership;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Lease;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A session on one socket of this replica, and the entries that it claims. Whenever the registry may differ from the
 * claims, it compares the two and puts the registry right. So the same code deals with a failed write, a lost history
 * and a rival's claim.
 */
public final class LocalSession {
    /** What becomes of the entries that the session held before this socket. */
    private enum EarlierEntries {
        KEEP_WHILE_CLIENT_LISTS,
        ADOPT_AS_CLAIMS,
        REMOVE_UNCLAIMED
    }

    final Holder holder;
    final Owner owner;
    final Object caller;
    private final String name;
    private final Sessions sessions;
    private final VacancyWaiters vacancies;
    private final Committer committer;
    private final Map<InstanceId, Claim> claims = new LinkedHashMap<>();
    /** How many writes of each id are under way. Until they end, the registry is expected to differ. */
    private final Map<InstanceId, Integer> writing = new HashMap<>();

    private EarlierEntries earlier = EarlierEntries.KEEP_WHILE_CLIENT_LISTS;
    private boolean missedAClaim;
    private boolean open = true;
    private boolean replaced;

    LocalSession(String name, Holder holder, Owner owner, Object caller, Sessions sessions) {
        this.name = name;
        this.holder = holder;
        this.owner = owner;
        this.caller = caller;
        this.sessions = sessions;
        this.vacancies = sessions.vacancies;
        this.committer = sessions.committer;
    }

    public String name() {
        return name;
    }

    /** Takes the session over. If no list of entries follows, the client keeps what the session holds. */
    public void attach(boolean listFollows, Runnable onDone, Consumer<Refusal> onFailure) {
        missedAClaim = false;
        if (listFollows) {
            // What an earlier list of this socket claimed stays only if the new one names it.
            claims.clear();
            vacancies.stopAwaitingAll(this);
        }
        earlier = listFollows ? EarlierEntries.KEEP_WHILE_CLIENT_LISTS : EarlierEntries.ADOPT_AS_CLAIMS;
        reconcile(onDone, onFailure);
    }

    /** @param isAnswered whether the client gets the held entry's override in an answer, as it does not for a list */
    public void register(Claim asked, boolean isAnswered, Consumer<Instance> onHeld, Consumer<Refusal> onFailure) {
        // News that is still on its way to the client is later than what the client presents.
        Claim standing = claims.get(asked.id());
        Overridden told = standing == null ? null : standing.heard();
        Claim claim = told == null ? asked : asked.hearing(told);
        Lease lease;
        try {
            lease = committer.admit(caller, claim.details().sizeBytes());
        } catch (Refusal unavailable) {
            missedAClaim = true;
            onFailure.accept(unavailable);
            return;
        }
        vacancies.stopAwaiting(this, claim.id());
        claims.put(claim.id(), claim);
        Consumer<Instance> answer = isAnswered ? onHeld.andThen(this::onAnswered) : onHeld;
        committer.submit(beginClaim(claim, true, answer, onFailure).holding(lease));
    }

    public void unregister(InstanceId id, Runnable onDone, Consumer<Refusal> onFailure) {
        vacancies.stopAwaiting(this, id);
        claims.remove(id);
        release(id, onDone, onFailure);
    }

    /** The client has listed all that it wants, so the session's other entries go. */
    public void listed(Runnable onDone, Consumer<Refusal> onFailure) {
        if (missedAClaim) {
            onFailure.accept(Refusal.unavailable("A registration of this list failed. Start again with 'hello'."));
            return;
        }
        earlier = EarlierEntries.REMOVE_UNCLAIMED;
        // The answer waits for the removals that the comparison starts.
        reconcile(() -> committer.submit(Command.barrier(onDone, onFailure)), onFailure);
    }

    public void close(Disconnect how) {
        if (open) {
            open = false;
            sessions.onClosed(this, how);
        }
    }

    /** A later socket has taken the session over. */
    void replace() {
        replaced = true;
        if (open) {
            open = false;
            sessions.forget(this);
            owner.replaced();
        }
    }

    /** Makes sure that this socket holds the session, and then compares every entry. */
    void reconcile(Runnable onDone, Consumer<Refusal> onFailure) {
        Runnable onHeld = () -> {
            compareAll();
            onDone.run();
        };
        committer.submit(Command.of(this::holdSession, onHeld, onFailure.andThen(this::yieldToLaterSocket)));
    }

    /** Somebody deleted the entry over REST. */
    void onDeleted(InstanceId id) {
        if (!writing.containsKey(id) && claims.remove(id) != null) {
            owner.superseded(id);
            vacancies.await(this, id);
        }
    }

    void compare(InstanceId id) {
        if (!open || writing.containsKey(id) || committer.isStale()) {
            return;
        }
        Claim claim = claims.get(id);
        Instance ours = ownEntry(id);
        if (claim == null) {
            if (ours != null && earlier == EarlierEntries.REMOVE_UNCLAIMED && !sessions.mayHaveSuccessor(ours)) {
                // A wait for the id goes on: a restored Redis may have brought back the entry of a superseded socket.
                release(id, () -> {}, refusal -> {});
            }
            return;
        }
        Registry registry = sessions.registry();
        boolean isDisputed = ours != null
                && Overrides.isDisputed(ours, registry.epoch(), registry.isDrained(id, claim.heard()), claim.heard());
        if (ours != null && !isDisputed) {
            claim = tellOverride(claim, ours);
        }
        if (claim.isMetBy(ours) ? isDisputed : !committer.refusesEntry(id)) {
            committer.submit(beginClaim(claim, claim.isNew(), held -> {}, refusal -> onRepairFailed(id, refusal)));
        }
    }

    /** The same batch may have changed the override again, which is news only when compared with this answer. */
    private void onAnswered(Instance held) {
        Claim claim = claims.get(held.id());
        // A later write that is under way has an answer of its own.
        if (open && claim != null && writing.getOrDefault(held.id(), 0) == 1) {
            tellOverride(claim, held);
        }
    }

    private Claim tellOverride(Claim claim, Instance ours) {
        if (ours.drained() == claim.heardOfADrain()) {
            return claim;
        }
        Claim told = claim.hearing(ours.overridden());
        claims.put(claim.id(), told);
        owner.overridden(claim.id(), ours.overridden());
        return told;
    }

    private void compareAll() {
        Registry registry = sessions.registry();
        Set<InstanceId> ids = new LinkedHashSet<>(registry.ownedBy(name));
        if (earlier == EarlierEntries.ADOPT_AS_CLAIMS) {
            earlier = EarlierEntries.REMOVE_UNCLAIMED;
            for (InstanceId id : ids) {
                if (!writing.containsKey(id)) {
                    claims.putIfAbsent(id, Claim.granted(requireNonNull(registry.find(id)), null));
                }
            }
        }
        ids.addAll(claims.keySet());
        ids.forEach(this::compare);
    }

    private @Nullable Instance ownEntry(InstanceId id) {
        Instance held = sessions.registry().find(id);
        return held != null && held.belongsTo(name) ? held : null;
    }

    private Command<?> beginClaim(
            Claim claim, boolean neverGranted, Consumer<Instance> onHeld, Consumer<Refusal> onFailure) {
        writing.merge(claim.id(), 1, Integer::sum);
        return new Command<>(
                draft -> claim.writeTo(holdSession(draft), name),
                (drafted, draft) -> onClaimGranted(claim, draft.committed(drafted), onHeld),
                refusal -> onClaimFailed(claim, neverGranted, refusal, onFailure));
    }

    private void onClaimGranted(Claim claim, Instance held, Consumer<Instance> onHeld) {
        claims.replace(claim.id(), claim, claim.after(held));
        onHeld.accept(held);
        endWrite(claim.id());
    }

    private void onClaimFailed(Claim claim, boolean neverGranted, Refusal refusal, Consumer<Refusal> onFailure) {
        // A claim stays if its write may have happened. But a full Redis wrote nothing, and claims that were never
        // granted would pile up without a bound.
        boolean refused = !refusal.isUnavailable() || (neverGranted && !committer.isStale());
        boolean dropped = refused && claims.remove(claim.id(), claim);
        onFailure.accept(refusal);
        Instance ours = dropped ? ownEntry(claim.id()) : null;
        if (ours != null) {
            // A refused change leaves the entry as it was.
            claims.put(claim.id(), Claim.granted(ours, claim.heard()));
        } else if (dropped && open && refusal.code().equals(Ownership.SUPERSEDED)) {
            vacancies.await(this, claim.id());
        }
        yieldToLaterSocket(refusal);
        endWrite(claim.id());
    }

    private void onRepairFailed(InstanceId id, Refusal refusal) {
        if (open && !refusal.isUnavailable() && !claims.containsKey(id)) {
            owner.superseded(id);
            if (!refusal.code().equals(Ownership.SUPERSEDED)) {
                // There was no room for it, and nobody holds it: the client decides when to try again.
                vacancies.await(this, id);
            }
        }
    }

    private void release(InstanceId id, Runnable onDone, Consumer<Refusal> onFailure) {
        writing.merge(id, 1, Integer::sum);
        committer.submit(Command.of(
                draft -> Ownership.release(holdSession(draft), id, name, Tombstone.Reason.UNREGISTERED),
                () -> {
                    onDone.run();
                    endWrite(id);
                },
                refusal -> {
                    onFailure.accept(refusal);
                    yieldToLaterSocket(refusal);
                    endWrite(id);
                }));
    }

    private void endWrite(InstanceId id) {
        if (writing.computeIfPresent(id, (same, count) -> count == 1 ? null : count - 1) == null) {
            compare(id);
        }
    }

    /** Makes this socket the session's in the draft, or throws if a later one is. Every write starts with it. */
    private Draft holdSession(Draft draft) {
        Holder current = draft.holder(name);
        if (holder.equals(current) && !replaced) {
            return draft;
        }
        // Of two sockets with the same attempt, the one that is open and came last wins.
        long needed = current == null ? Long.MIN_VALUE : current.attempt() + (open ? 0 : 1);
        if (replaced || holder.attempt() < needed) {
            throw Sessions.oldAttempt();
        }
        draft.attach(name, holder);
        return draft;
    }

    private void yieldToLaterSocket(Refusal refusal) {
        if (refusal.code().equals(Sessions.OLD_ATTEMPT)) {
            replace();
        }
    }
}
