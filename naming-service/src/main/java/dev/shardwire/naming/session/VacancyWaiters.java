package dev.shardwire.naming.session;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** The superseded sockets that will be told when an id falls vacant, indexed both ways. */
final class VacancyWaiters {
    /** Roughly what one wait weighs in the two indexes. */
    private static final int WAIT_BYTES = 256;

    private final Pool pool;
    private final Supplier<Registry> registry;
    private final Map<InstanceId, Set<LocalSession>> byId = new LinkedHashMap<>();
    private final Map<LocalSession, Map<InstanceId, Lease>> bySession = new HashMap<>();

    VacancyWaiters(Pool pool, Supplier<Registry> registry) {
        this.pool = pool;
        this.registry = registry;
    }

    /** Past its caller's share a socket is not told, and finds out when it next reclaims the id. */
    void await(LocalSession session, InstanceId id) {
        stopAwaiting(session, id);
        if (isVacant(id)) {
            session.owner.vacant(id);
            return;
        }
        Lease lease = pool.tryLease(session.caller, WAIT_BYTES);
        if (lease != null) {
            byId.computeIfAbsent(id, absent -> new LinkedHashSet<>()).add(session);
            bySession.computeIfAbsent(session, absent -> new HashMap<>()).put(id, lease);
        }
    }

    void stopAwaiting(LocalSession session, InstanceId id) {
        Map<InstanceId, Lease> awaited = bySession.get(session);
        Lease lease = awaited == null ? null : awaited.remove(id);
        if (lease != null) {
            end(session, id, lease);
        }
    }

    void stopAwaitingAll(LocalSession session) {
        Map<InstanceId, Lease> awaited = bySession.remove(session);
        if (awaited != null) {
            awaited.forEach((id, lease) -> end(session, id, lease));
        }
    }

    void offerIfVacant(InstanceId id) {
        Set<LocalSession> waiters = byId.get(id);
        if (waiters != null && isVacant(id)) {
            for (LocalSession session : List.copyOf(waiters)) {
                stopAwaiting(session, id);
                session.owner.vacant(id);
            }
        }
    }

    void offerAllVacant() {
        List.copyOf(byId.keySet()).forEach(this::offerIfVacant);
    }

    private void end(LocalSession session, InstanceId id, Lease lease) {
        byId.computeIfPresent(id, (same, waiters) -> {
            waiters.remove(session);
            return waiters.isEmpty() ? null : waiters;
        });
        lease.release();
    }

    private boolean isVacant(InstanceId id) {
        return registry.get().find(id) == null;
    }
}
