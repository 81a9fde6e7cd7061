package dev.shardwire.server.redis;

import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A part of a service's data with a hash tag, a connection, an epoch and a log of its own. Any thread may use it. */
public final class Partition {
    /** The usage that every partition reports: the bytes of its log. */
    private static final String LOG = "log";

    /** A cluster's master serves nobody while it hands a key over, and is voted out if that takes too long. */
    private static final long MOVABLE_LOG_BYTES = 16 << 20;

    private final int number;
    private final List<Store> stores;
    private final Log log;

    /** @param stores of all partitions, by their numbers */
    Partition(int number, List<Store> stores, Retention retention, boolean isOnCluster) {
        this.number = number;
        this.stores = stores;
        long total = retention.maxBytes();
        long most = isOnCluster ? Math.max(MOVABLE_LOG_BYTES, total / stores.size()) : total;
        log = new Log(
                store(), new LogTrimmer(store(), retention.maxAge(), () -> Math.min(most, fairShare(LOG, total))));
    }

    /** Counts from 0. */
    public int number() {
        return number;
    }

    public Store store() {
        return stores.get(number);
    }

    public Log log() {
        return log;
    }

    /** How much of a {@linkplain Keyspace#withUsage limit} the other partitions had used at their last heartbeats. */
    public long usedElsewhere(String name) {
        long used = 0;
        for (int other = 0; other < stores.size(); other++) {
            used += other == number ? 0 : stores.get(other).used(name);
        }
        return used;
    }

    /** For {@code used_elsewhere} in {@code quota.lua}: the figures of these kinds, in all and by these owners, if not 0. */
    public Map<String, Long> usedElsewhere(List<String> kinds, Collection<String> owners) {
        Map<String, Long> used = new HashMap<>();
        for (String kind : kinds) {
            if (usedElsewhere(kind) > 0) {
                used.put(kind, usedElsewhere(kind));
                owners.forEach(owner -> used.put(kind + " by " + owner, usedElsewhere(kind + " by " + owner)));
            }
        }
        used.values().removeIf(figure -> figure == 0);
        return used;
    }

    /** How much this partition may keep of a total: an equal part of what the partitions with less leave over. */
    public long fairShare(String name, long total) {
        if (stores.size() == 1) {
            return total;
        }
        return fairShare(
                total,
                IntStream.range(0, stores.size())
                        .filter(other -> other != number)
                        .mapToLong(other -> stores.get(other).used(name))
                        .toArray());
    }

    static long fairShare(long total, long... usedByOthers) {
        Arrays.sort(usedByOthers);
        long left = total;
        int sharers = usedByOthers.length + 1;
        for (long used : usedByOthers) {
            if (used < left / sharers) {
                left -= used;
                sharers--;
            }
        }
        return left / sharers;
    }
}
