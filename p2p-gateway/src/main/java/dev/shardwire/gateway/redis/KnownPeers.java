package dev.shardwire.gateway.redis;

import static java.util.Objects.requireNonNull;

import dev.shardwire.gateway.delivery.Dispatcher;
import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.server.redis.LogPosition;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a gateway remembers of peers' hosting: always for those that are held, and for a bounded number of others. It
 * learns from the log and from reads in any order, and keeps whatever is from the later place in the log.
 */
final class KnownPeers {
    /** As long as Redis keeps the record of a message, and a margin for the clocks of different masters. */
    static final long RECORD_MILLIS = Dispatcher.KEY_MEMORY.plusSeconds(10).toMillis();

    private static final Comparator<LogPosition> LOG_ORDER =
            Comparator.comparing(LogPosition::epoch).thenComparingLong(LogPosition::sequence);

    /**
     * What one partition says of one peer.
     *
     * @param throttle null if it is not hosted there
     * @param sinceMillis not before it was hosted there, or else not before a record for it was last written there
     */
    record Fact(@Nullable ThrottleMode throttle, long sinceMillis, LogPosition position) {}

    private final Map<String, Known> held = new HashMap<>();
    private final Map<String, Known> leastRecentFirst = new LinkedHashMap<>(16, 0.75f, true);
    private final int maxUnheld;
    private Placement placement = Placement.UNKNOWN;

    KnownPeers(int maxUnheld) {
        this.maxUnheld = maxUnheld;
    }

    Placement placement() {
        return placement;
    }

    void place(Placement next) {
        if (!next.equals(placement)) {
            placement = next;
            leastRecentFirst.clear();
            held.forEach((peer, known) -> known.place(next.candidates(peer)));
        }
    }

    /** Null if it is not known. */
    @Nullable
    Hosting get(String peer) {
        Known known = knownOf(peer);
        return known == null ? null : known.hosting;
    }

    /** Keeps what is learned of the peer until the matching {@link #release}. Returns the partitions to ask. */
    List<Integer> hold(String peer) {
        Known known = held.computeIfAbsent(peer, unused -> {
            Known remembered = leastRecentFirst.remove(peer);
            return remembered != null ? remembered : new Known(placement.candidates(peer));
        });
        known.holds++;
        return known.candidates;
    }

    void release(String peer) {
        Known known = requireNonNull(held.get(peer));
        if (--known.holds == 0) {
            held.remove(peer);
            leastRecentFirst.put(peer, known);
            if (leastRecentFirst.size() > maxUnheld) {
                leastRecentFirst.remove(leastRecentFirst.keySet().iterator().next());
            }
        }
    }

    /** Does nothing for a peer that is neither held nor remembered. */
    void learn(String peer, int partition, Fact fact) {
        Known known = knownOf(peer);
        if (known != null) {
            known.learn(partition, fact);
        }
    }

    /** Forgets and returns the peers that this partition may hold, but for those that are held. */
    List<String> forgetUnheld(int partition) {
        List<String> peers = peersOf(partition, leastRecentFirst);
        peers.forEach(leastRecentFirst::remove);
        return peers;
    }

    List<String> held(int partition) {
        return peersOf(partition, held);
    }

    private @Nullable Known knownOf(String peer) {
        Known known = held.get(peer);
        return known != null ? known : leastRecentFirst.get(peer);
    }

    private static List<String> peersOf(int partition, Map<String, Known> peers) {
        return peers.entrySet().stream()
                .filter(peer -> peer.getValue().candidates.contains(partition))
                .map(Map.Entry::getKey)
                .toList();
    }

    private static final class Known {
        private List<Integer> candidates;

        /** One for each candidate. */
        private @Nullable Fact[] facts;

        private @Nullable Hosting hosting;
        private int holds;

        Known(List<Integer> candidates) {
            this.candidates = candidates;
            facts = new Fact[candidates.size()];
        }

        void place(List<Integer> next) {
            @Nullable Fact[] kept = new Fact[next.size()];
            for (int i = 0; i < kept.length; i++) {
                int before = candidates.indexOf(next.get(i));
                kept[i] = before < 0 ? null : facts[before];
            }
            candidates = next;
            facts = kept;
            hosting = conclude();
        }

        void learn(int partition, Fact fact) {
            int index = candidates.indexOf(partition);
            if (index < 0) {
                return;
            }
            Fact before = facts[index];
            if (before == null || LOG_ORDER.compare(fact.position, before.position) >= 0) {
                facts[index] = fact;
                hosting = conclude();
            }
        }

        /** One partition can say that it is hosted. It takes all of them to say that it is not. */
        private @Nullable Hosting conclude() {
            for (int i = 0; i < facts.length; i++) {
                Fact fact = facts[i];
                if (fact != null && fact.throttle != null) {
                    return hostingAt(i, fact.throttle, Math.min(fact.sinceMillis, lastRecordAfter(i)));
                }
            }
            return Arrays.asList(facts).contains(null) ? null : hostingAt(0, null, lastRecordAfter(0));
        }

        private Hosting hostingAt(int index, @Nullable ThrottleMode throttle, long lastRecordMillis) {
            List<Integer> earlier = List.copyOf(candidates.subList(index + 1, candidates.size()));
            return new Hosting(throttle, candidates.get(index), earlier, lastRecordMillis + RECORD_MILLIS);
        }

        /** When the candidates after this one may last have written a record for the peer. */
        private long lastRecordAfter(int index) {
            long millis = 0;
            for (int i = index + 1; i < facts.length; i++) {
                Fact fact = facts[i];
                millis = Math.max(millis, fact == null || fact.throttle != null ? Long.MAX_VALUE : fact.sinceMillis);
            }
            return millis;
        }
    }
}
