package dev.shardwire.bus.placement;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of asking every partition.
 *
 * @param reached those that are now up to date
 */
public record Survey(List<Replica> reached, List<Replica> away) {
    /**
     * The partition of these buses.
     *
     * @throws Refusal if they are in different worlds, or one is outside the grant or cannot be found
     */
    public Replica locate(List<BusRef> refs, Grant grant) {
        Replica holder = null;
        Bus first = null;
        for (BusRef ref : refs) {
            holder = holderOf(ref, reached);
            if (holder == null) {
                requireComplete();
            }
            Bus bus = (holder == null ? reached.get(0) : holder)
                    .state()
                    .forest()
                    .require(ref, first == null ? grant : grant.orAbove(first.path()));
            first = first == null ? bus : first;
            first.requireWorldOf(bus);
        }
        return requireNonNull(holder);
    }

    /** For whoever has not found what it looked for. */
    public void requireComplete() {
        if (!away.isEmpty()) {
            throw Refusal.unavailable("Partition " + away.get(0).number() + " is not available. Try again shortly.");
        }
    }

    /** As in one forest, an id goes before the name of a root. */
    static @Nullable Replica holderOf(BusRef ref, List<Replica> among) {
        String id = ref.id();
        Replica byId = id == null ? null : firstWith(forest -> forest.withId(id) != null, among);
        BusPath root = ref.path().root();
        return byId != null ? byId : firstWith(forest -> forest.at(root) != null, among);
    }

    static @Nullable Replica firstWith(Predicate<Forest> test, List<Replica> among) {
        for (Replica replica : among) {
            if (replica.has(test)) {
                return replica;
            }
        }
        return null;
    }
}
