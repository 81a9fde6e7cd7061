package dev.shardwire.naming.liveness;

import dev.shardwire.naming.protocol.InstanceId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** When each lease ends. Every replica keeps its own reckoning, from the renewals that it reads in the log. */
final class Leases {
    private final Map<InstanceId, Lease> byId = new HashMap<>();
    private final NavigableSet<Lease> byDeadline =
            new TreeSet<>(Comparator.comparingLong(Lease::deadlineMs).thenComparingLong(Lease::serial));
    private long serial;

    private record Lease(InstanceId id, long deadlineMs, long serial) {}

    void extend(InstanceId id, long deadlineMs) {
        end(id);
        Lease lease = new Lease(id, deadlineMs, serial++);
        byId.put(id, lease);
        byDeadline.add(lease);
    }

    void end(InstanceId id) {
        Lease lease = byId.remove(id);
        if (lease != null) {
            byDeadline.remove(lease);
        }
    }

    void clear() {
        byId.clear();
        byDeadline.clear();
    }

    boolean hasExpired(RunningClock clock) {
        return !byDeadline.isEmpty() && clock.hasPassed(byDeadline.first().deadlineMs());
    }

    List<InstanceId> expired(RunningClock clock, int limit) {
        List<InstanceId> expired = new ArrayList<>();
        for (Lease lease : byDeadline) {
            if (expired.size() == limit || !clock.hasPassed(lease.deadlineMs())) {
                break;
            }
            expired.add(lease.id());
        }
        return expired;
    }
}
