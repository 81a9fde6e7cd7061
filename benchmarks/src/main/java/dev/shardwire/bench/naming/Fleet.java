package dev.shardwire.bench.naming;

import dev.shardwire.bench.load.Lane;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Instances that one lane changes in turn: change n goes to instance n, counting round. */
record Fleet(List<String> ids, Lane lane) {
    static final String SERVICE = "zone";

    static List<Fleet> several(int count, int size, Function<List<String>, Lane> connect) {
        return IntStream.range(0, count)
                .mapToObj(fleet -> IntStream.range(0, size)
                        .mapToObj(i -> "zone-" + fleet + "-" + i)
                        .toList())
                .map(ids -> new Fleet(ids, connect.apply(ids)))
                .toList();
    }

    static List<Lane> lanes(List<Fleet> fleets) {
        return fleets.stream().map(Fleet::lane).toList();
    }

    /** Fails unless the registry holds the last change of every instance. */
    void check(Map<String, Long> storedChanges) {
        for (long change = Math.max(0, lane.sent() - ids.size()); change < lane.sent(); change++) {
            String id = ids.get((int) (change % ids.size()));
            Long stored = storedChanges.get(id);
            if (stored == null || stored != change) {
                throw new IllegalStateException(
                        id + " holds change " + stored + ", but " + change + " was acknowledged");
            }
        }
    }
}
