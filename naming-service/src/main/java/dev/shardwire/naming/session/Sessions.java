package dev.shardwire.naming.session;

import dev.shardwire.naming.commit.Committer;
import dev.shardwire.naming.liveness.Close;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Tombstone;
import dev.shardwire.naming.registry.Holder;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Op;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.wire.Refusal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** This replica's sockets that own entries, and the news from the log that concerns them. */
public final class Sessions {
    static final String OLD_ATTEMPT = "old-attempt";

    private final String replica;
    private final int maxAwaited;
    private final Committer committer;
    private final Supplier<Registry> registry;
    private final CloseListener onClose;
    private final Map<String, Link> links = new LinkedHashMap<>();

    /** The superseded sockets that will be told when an id falls vacant, indexed both ways. */
    private final Map<InstanceId, Set<Link>> awaiting = new LinkedHashMap<>();

    private final Map<Link, Set<InstanceId>> awaited = new HashMap<>();
    private int awaitedCount;
    private long lastLink;
    private boolean inGrace;

    public interface CloseListener {
        void onSocketClosed(String session, long attempt, Close how);
    }

    public Sessions(
            String replica, int maxAwaited, Committer committer, Supplier<Registry> registry, CloseListener onClose) {
        this.replica = replica;
        this.maxAwaited = maxAwaited;
        this.committer = committer;
        this.registry = registry;
        this.onClose = onClose;
    }

    /** Refuses an attempt that is older than one with a socket here. */
    public Link open(String session, long attempt, Owner owner) {
        Link earlier = links.get(session);
        if (earlier != null) {
            if (earlier.holder.attempt() > attempt) {
                throw oldAttempt();
            }
            earlier.replace();
        }
        Link link = new Link(session, new Holder(replica, ++lastLink, attempt), owner, this, committer);
        links.put(session, link);
        return link;
    }

    public boolean isOpen(String session) {
        return links.containsKey(session);
    }

    public void onLoaded() {
        inGrace = true;
        reconcileAll();
    }

    public void onGraceOver() {
        if (inGrace) {
            inGrace = false;
            reconcileAll();
        }
    }

    /** After a gap in what this replica knew or could write. */
    public void reconcileAll() {
        List.copyOf(links.values()).forEach(Sessions::reconcile);
        List.copyOf(awaiting.keySet()).forEach(this::offerIfVacant);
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

    void onClosed(Link link, Close how) {
        forget(link);
        onClose.onSocketClosed(link.session, link.holder.attempt(), how);
    }

    void forget(Link link) {
        links.remove(link.session, link);
        stopAwaitingAll(link);
    }

    void stopAwaitingAll(Link link) {
        List.copyOf(awaited.getOrDefault(link, Set.of())).forEach(id -> stopAwaiting(link, id));
    }

    /** Past the cap a socket is not told, and finds out when it next reconnects. */
    void await(Link link, InstanceId id) {
        if (registry().find(id) == null) {
            link.owner.vacant(id);
        } else if (awaitedCount < maxAwaited
                && awaiting.computeIfAbsent(id, absent -> new LinkedHashSet<>()).add(link)) {
            awaited.computeIfAbsent(link, absent -> new HashSet<>()).add(id);
            awaitedCount++;
        }
    }

    void stopAwaiting(Link link, InstanceId id) {
        if (remove(awaiting, id, link)) {
            remove(awaited, link, id);
            awaitedCount--;
        }
    }

    static Refusal oldAttempt() {
        return new Refusal(409, OLD_ATTEMPT, "This session has a later socket. Raise 'attempt' with each connection.");
    }

    private void onBuried(Op.Bury bury, @Nullable String session) {
        Link link = session == null ? null : links.get(session);
        offerIfVacant(bury.id());
        if (link != null) {
            if (bury.reason() == Tombstone.Reason.UNREGISTERED) {
                link.onDeleted(bury.id());
            }
            link.compare(bury.id());
        }
    }

    private void onHolderChanged(String session, @Nullable Holder holder) {
        Link link = links.get(session);
        if (link == null || link.holder.equals(holder)) {
            return;
        }
        if (holder != null && !holder.replica().equals(replica) && holder.attempt() >= link.holder.attempt()) {
            link.replace();
        } else {
            reconcile(link);
        }
    }

    private void compare(@Nullable String session, InstanceId id) {
        Link link = session == null ? null : links.get(session);
        if (link != null) {
            link.compare(id);
        }
    }

    private void offerIfVacant(InstanceId id) {
        Set<Link> waiters = awaiting.get(id);
        if (waiters != null && registry().find(id) == null) {
            for (Link link : List.copyOf(waiters)) {
                stopAwaiting(link, id);
                link.owner.vacant(id);
            }
        }
    }

    /** A failure leaves the replica stale, and all links are reconciled again when that ends. */
    private static void reconcile(Link link) {
        link.reconcile(() -> {}, refusal -> {});
    }

    private static <K, V> boolean remove(Map<K, Set<V>> index, K key, V value) {
        Set<V> values = index.get(key);
        if (values == null || !values.remove(value)) {
            return false;
        }
        if (values.isEmpty()) {
            index.remove(key);
        }
        return true;
    }
}
