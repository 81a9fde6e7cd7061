package dev.shardwire.gateway.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;

/**
 * Which partitions may hold a peer. It is made in the one that its id's hash gives under the present number of
 * partitions, and never moves. Stored data is found by this rule, so the rule must never change.
 *
 * @param counts each number of partitions that the data has had, rising
 */
record Placement(List<Integer> counts) {
    /** Until Redis has answered. */
    static final Placement UNKNOWN = new Placement(List.of());

    /** First the one where it would be made now, then those of earlier numbers. */
    List<Integer> candidates(String peer) {
        CRC32 hash = new CRC32();
        hash.update(peer.getBytes(UTF_8));
        List<Integer> candidates = new ArrayList<>(counts.size());
        for (int i = counts.size() - 1; i >= 0; i--) {
            int partition = (int) (hash.getValue() % counts.get(i));
            if (!candidates.contains(partition)) {
                candidates.add(partition);
            }
        }
        return List.copyOf(candidates);
    }
}
