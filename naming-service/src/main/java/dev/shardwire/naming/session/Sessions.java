package dev.shardwire.naming.session;

import dev.shardwire.naming.commit.Committer;
import dev.shardwire.naming.liveness.Disconnect;
import dev.shardwire.naming.liveness.Sweeper;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.naming.registry.Holder;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Op;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Pool;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** This replica's sockets that own entries, and the news from the log that concerns them. */
public final class Sessions {
    static final String OLD_ATTEMPT = "old-attempt";

    final VacancyWaiters vacancies;
    final Committer committer;
    private final String replica;
    private final Supplier<Registry> registry;
    private final Sweeper sweeper;
    /** By name. A lookup may pass null, for an entry without a session. */
    private final Map<String, LocalSession> byName = new LinkedHashMap<>();

    private long lastSocket;
    private boolean inGrace;

    public Sessions(String replica, Pool vacancies, Committer committer, Supplier<Registry> registry, Sweeper sweeper) {
        this.replica = replica;
        this.vacancies = new VacancyWaiters(vacancies, registry);
        this.committer = committer;
        this.registry = registry;
        this.sweeper = sweeper;
    }

    /** Refuses an attempt that is older than one with a socket here. */
    public LocalSession open(String session, long attempt, Owner owner, Object caller) {
        LocalSession earlier = byName.get(session);
        if (earlier != null) {
            if (earlier.holder.attempt() > attempt) {
                throw oldAttempt();
            }
            earlier.replace();
        }
        LocalSession local = new LocalSession(session, new Holder(replica, ++lastSocket, attempt), owner, caller, this);
        byName.put(session, local);
        return local;
    }

    public boolean isOpen(String session) {
        return byName.containsKey(session);
    }

    public void onLoaded() {
        inGrace = true;
        reconcileAll();
    }

    public void onTick() {
        if (inGrace && !sweeper.isInGrace()) {
            inGrace = false;
            reconcileAll();
        }
    }

    /** After a gap in what this replica knew or could write. */
    public void reconcileAll() {
        List.copyOf(byName.values()).forEach(Sessions::reconcile);
        vacancies.offerAllVacant();
    }

    /** @param before the entry that the step replaced, if any */
    public void onApplied(Op op, @Nullable Instance before) {
        if (op instanceof Op.Put put) {
            if (before != null && !Objects.equals(before.session(), put.session())) {
                compare(before.session(), put.id());
            }
            compare(put.session(), put.id());
        } else if (op instanceof Op.Bury bury) {
            onBuried(bury, before == null ? null : before.session());
        } else if (op instanceof Op.Attach attach) {
            onHolderChanged(attach.name(), attach.holder());
        } else if (op instanceof Op.Detach detach) {
            onHolderChanged(detach.name(), null);
        }
    }

    Registry registry() {
        return registry.get();
    }

    /** An unwanted entry from before the epoch may stand where Redis lost a later owner's, who is on the way back. */
    boolean mayHaveSuccessor(Instance unwanted) {
        return inGrace && !unwanted.version().epoch().equals(registry().epoch());
    }

    void onClosed(LocalSession local, Disconnect how) {
        forget(local);
        sweeper.onSocketClosed(local.name(), local.holder.attempt(), how);
    }

    void forget(LocalSession local) {
        byName.remove(local.name(), local);
        vacancies.stopAwaitingAll(local);
    }

    static Refusal oldAttempt() {
        return new Refusal(409, OLD_ATTEMPT, "This session has a later socket. Raise 'attempt' with each connection.");
    }

    private void onBuried(Op.Bury bury, @Nullable String session) {
        LocalSession local = byName.get(session);
        vacancies.offerIfVacant(bury.id());
        if (local != null) {
            if (bury.reason() == Tombstone.Reason.UNREGISTERED) {
                local.onDeleted(bury.id());
            }
            local.compare(bury.id());
        }
    }

    private void onHolderChanged(String session, @Nullable Holder holder) {
        LocalSession local = byName.get(session);
        if (local == null || local.holder.equals(holder)) {
            return;
        }
        if (holder != null && !holder.replica().equals(replica) && holder.attempt() >= local.holder.attempt()) {
            local.replace();
        } else {
            reconcile(local);
        }
    }

    private void compare(@Nullable String session, InstanceId id) {
        LocalSession local = byName.get(session);
        if (local != null) {
            local.compare(id);
        }
    }

    /** A failure leaves the replica stale, and all sessions are reconciled again when that ends. */
    private static void reconcile(LocalSession local) {
        local.reconcile(() -> {}, refusal -> {});
    }
}
