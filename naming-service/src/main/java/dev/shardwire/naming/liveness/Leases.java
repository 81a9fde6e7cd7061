package dev.shardwire.naming.liveness;

import dev.shardwire.naming.protocol.InstanceId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.LongPredicate;

/** When each lease ends. Every replica keeps its own reckoning, from the renewals that it reads in the log. */
final class Leases {
    private final Map<InstanceId, Deadline> byId = new HashMap<>();
    private final NavigableSet<Deadline> byCheck = new TreeSet<>(
            Comparator.<Deadline>comparingLong(lease -> lease.checkAtMs).thenComparingLong(lease -> lease.serial));
    private long serial;

    /** It keeps its place in the order when it is renewed, since renewals far outnumber expiries. */
    private static final class Deadline {
        final InstanceId id;
        final long serial;
        final long checkAtMs;
        long endsAtMs;

        Deadline(InstanceId id, long serial, long deadlineMs) {
            this.id = id;
            this.serial = serial;
            this.checkAtMs = deadlineMs;
            this.endsAtMs = deadlineMs;
        }
    }

    void extend(InstanceId id, long deadlineMs) {
        Deadline lease = byId.get(id);
        if (lease != null && deadlineMs >= lease.checkAtMs) {
            lease.endsAtMs = deadlineMs;
        } else {
            schedule(id, deadlineMs);
        }
    }

    long endOf(InstanceId id, long otherwiseMs) {
        Deadline lease = byId.get(id);
        return lease == null ? otherwiseMs : lease.endsAtMs;
    }

    void end(InstanceId id) {
        Deadline lease = byId.remove(id);
        if (lease != null) {
            byCheck.remove(lease);
        }
    }

    List<InstanceId> expired(LongPredicate hasPassed, int limit) {
        List<InstanceId> expired = new ArrayList<>();
        Deadline lease = byCheck.isEmpty() ? null : byCheck.first();
        while (lease != null && expired.size() < limit && hasPassed.test(lease.checkAtMs)) {
            if (lease.endsAtMs == lease.checkAtMs) {
                expired.add(lease.id);
            } else {
                schedule(lease.id, lease.endsAtMs);
            }
            lease = byCheck.higher(lease);
        }
        return expired;
    }

    private void schedule(InstanceId id, long deadlineMs) {
        end(id);
        Deadline lease = new Deadline(id, serial++, deadlineMs);
        byId.put(id, lease);
        byCheck.add(lease);
    }
}
