package dev.shardwire.naming.session;

import static java.util.Objects.requireNonNull;

import dev.shardwire.naming.commit.Command;
import dev.shardwire.naming.commit.Committer;
import dev.shardwire.naming.liveness.Disconnect;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.naming.registry.Details;
import dev.shardwire.naming.registry.Draft;
import dev.shardwire.naming.registry.Holder;
import dev.shardwire.naming.registry.Instance;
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
import java.util.function.Function;

/**
 * One socket of a session, and what it wants the registry to hold. Whenever the two may differ it compares them and puts
 * the registry right, so a failed write, a lost history and a rival's claim are all met by the same code.
 */
public final class LocalSession {

    /** What becomes of the entries that the session held before this socket. */
    private enum Inheritance {
        /** They stay while the client lists what it wants. */
        TOLERATED,
        /** They are to become this socket's claims. */
        TO_ADOPT,
        /** Whatever is not claimed goes. */
        SETTLED
    }

    final String session;
    final Holder holder;
    final Owner owner;
    final Object caller;

    private final Sessions sessions;
    private final VacancyWaiters vacancies;
    private final Committer committer;
    private final Map<InstanceId, Claim> claims = new LinkedHashMap<>();

    /** How many commands about each id are under way. Until they end, the registry is expected to differ. */
    private final Map<InstanceId, Integer> busy = new HashMap<>();

    private Inheritance inheritance = Inheritance.TOLERATED;
    private boolean missedAClaim;
    private boolean open = true;
    private boolean replaced;

    LocalSession(String session, Holder holder, Owner owner, Object caller, Sessions sessions, Committer committer) {
        this.session = session;
        this.holder = holder;
        this.owner = owner;
        this.caller = caller;
        this.sessions = sessions;
        this.vacancies = sessions.vacancies();
        this.committer = committer;
    }

    public String session() {
        return session;
    }

    /**
     * Takes the session over.
     *
     * @param listFollows whether the client lists its entries; if not, it keeps what the session holds
     */
    public void attach(boolean listFollows, Runnable onDone, Consumer<Refusal> onFailure) {
        missedAClaim = false;
        if (listFollows) {
            // What an earlier list of this socket claimed stays only if the new one names it.
            claims.clear();
            vacancies.stopAwaitingAll(this);
        }
        inheritance = listFollows ? Inheritance.TOLERATED : Inheritance.TO_ADOPT;
        reconcile(onDone, onFailure);
    }

    public void register(Claim claim, Consumer<Instance> onHeld, Consumer<Refusal> onFailure) {
        Lease lease;
        try {
            lease = committer.admit(caller, claim.details().json().length);
        } catch (Refusal unavailable) {
            missedAClaim = true;
            onFailure.accept(unavailable);
            return;
        }
        vacancies.stopAwaiting(this, claim.details().id());
        claims.put(claim.details().id(), claim);
        press(
                claim,
                true,
                held -> {
                    lease.release();
                    onHeld.accept(held);
                },
                refusal -> {
                    lease.release();
                    onFailure.accept(refusal);
                });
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
        inheritance = Inheritance.SETTLED;
        reconcile(() -> committer.submit(Command.of(draft -> onDone, onFailure)), onFailure);
    }

    public void close(Disconnect how) {
        if (open) {
            open = false;
            sessions.onClosed(this, how);
        }
    }

    void replace() {
        replaced = true;
        if (open) {
            open = false;
            sessions.forget(this);
            owner.replaced();
        }
    }

    void reconcile(Runnable onDone, Consumer<Refusal> onFailure) {
        committer.submit(Command.of(
                draft -> {
                    hold(draft);
                    return () -> {
                        compareAll();
                        onDone.run();
                    };
                },
                refusal -> fail(refusal, onFailure)));
    }

    /** Somebody deleted the entry over REST. */
    void onDeleted(InstanceId id) {
        if (!busy.containsKey(id) && claims.remove(id) != null) {
            owner.superseded(id);
            vacancies.await(this, id);
        }
    }

    void compare(InstanceId id) {
        if (!open || busy.containsKey(id) || committer.isStale()) {
            return;
        }
        Claim claim = claims.get(id);
        Instance held = sessions.registry().find(id);
        Details ours = held != null && held.belongsTo(session) ? held.details() : null;
        if (claim == null) {
            if (held != null
                    && ours != null
                    && inheritance == Inheritance.SETTLED
                    && !sessions.mayHaveSuccessor(held)) {
                // A wait for the id goes on: a restored Redis may have brought back the entry of a superseded socket.
                release(id, () -> {}, refusal -> {});
            }
        } else if (!committer.refusesEntry(id)
                && (ours == null || claim.isNew() || !ours.saysTheSameAs(claim.details()))) {
            press(claim, claim.isNew(), instance -> {}, refusal -> onClaimLost(id, refusal));
        }
    }

    private void compareAll() {
        Registry registry = sessions.registry();
        Set<InstanceId> ids = new LinkedHashSet<>(registry.ownedBy(session));
        if (inheritance == Inheritance.TO_ADOPT) {
            inheritance = Inheritance.SETTLED;
            for (InstanceId id : ids) {
                if (!busy.containsKey(id)) {
                    claims.putIfAbsent(id, Claim.granted(requireNonNull(registry.find(id))));
                }
            }
        }
        ids.addAll(claims.keySet());
        ids.forEach(this::compare);
    }

    /** @param untried whether this socket has yet to be granted the claim */
    private void press(Claim claim, boolean untried, Consumer<Instance> onHeld, Consumer<Refusal> onFailure) {
        InstanceId id = claim.details().id();
        submit(
                id,
                draft -> {
                    Instance drafted = claim.press(draft, session);
                    return () -> {
                        Instance held = draft.committed(drafted);
                        claims.replace(id, claim, claim.after(held));
                        onHeld.accept(held);
                    };
                },
                refusal -> {
                    // A write whose outcome is unknown stays wanted. Nothing was written without room, and claims that
                    // piled up meanwhile would have no bound.
                    boolean wasRefused = !refusal.isUnavailable() || (untried && !committer.isStale());
                    boolean dropped = wasRefused && claims.remove(id, claim);
                    onFailure.accept(refusal);
                    if (dropped) {
                        onClaimRefused(id, refusal);
                    }
                });
    }

    private void release(InstanceId id, Runnable onDone, Consumer<Refusal> onFailure) {
        submit(
                id,
                draft -> {
                    Ownership.release(draft, id, session, Tombstone.Reason.UNREGISTERED);
                    return onDone;
                },
                onFailure);
    }

    private void onClaimRefused(InstanceId id, Refusal refusal) {
        Instance held = sessions.registry().find(id);
        if (held != null && held.belongsTo(session)) {
            // A refused change leaves the entry as it was.
            claims.put(id, Claim.granted(held));
        } else if (open && refusal.code().equals(Ownership.SUPERSEDED)) {
            vacancies.await(this, id);
        }
    }

    private void onClaimLost(InstanceId id, Refusal refusal) {
        if (open && !refusal.isUnavailable() && !claims.containsKey(id)) {
            owner.superseded(id);
            if (!refusal.code().equals(Ownership.SUPERSEDED)) {
                // There was no room for it, and nobody holds it: the client decides when to try again.
                vacancies.await(this, id);
            }
        }
    }

    private void submit(InstanceId id, Function<Draft, Runnable> plan, Consumer<Refusal> onFailure) {
        busy.merge(id, 1, Integer::sum);
        committer.submit(Command.of(
                draft -> {
                    hold(draft);
                    Runnable effect = plan.apply(draft);
                    return () -> {
                        effect.run();
                        onIdle(id);
                    };
                },
                refusal -> {
                    fail(refusal, onFailure);
                    onIdle(id);
                }));
    }

    private void onIdle(InstanceId id) {
        busy.computeIfPresent(id, (same, count) -> count == 1 ? null : count - 1);
        compare(id);
    }

    private void fail(Refusal refusal, Consumer<Refusal> onFailure) {
        onFailure.accept(refusal);
        if (refusal.code().equals(Sessions.OLD_ATTEMPT)) {
            replace();
        }
    }

    /** Makes this socket the session's, unless a later one is. */
    private void hold(Draft draft) {
        Holder current = draft.holder(session);
        if (holder.equals(current) && !replaced) {
            return;
        }
        // Of two sockets with the same attempt, the one that is open and came last wins.
        long needed = current == null ? Long.MIN_VALUE : current.attempt() + (open ? 0 : 1);
        if (replaced || holder.attempt() < needed) {
            throw Sessions.oldAttempt();
        }
        draft.attach(session, holder);
    }
}
