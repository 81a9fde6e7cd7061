package dev.shardwire.bus.topology;

import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A node of the {@link Forest}, which alone changes it. */
public final class Bus {
    final SortedMap<Long, Bus> childrenByRank = new TreeMap<>();
    BusState state;
    BusPath path;

    @Nullable
    Bus parent;

    int descendants;
    long placedAtEntry;
    long reshapedAtEntry;

    Bus(BusState state) {
        this.state = state;
        this.path = BusPath.root(state.name());
    }

    /** The path of a bus of this name under that parent, or as a root. */
    static BusPath pathUnder(@Nullable Bus parent, String name) {
        return parent == null ? BusPath.root(name) : parent.path.child(name);
    }

    public String id() {
        return state.id();
    }

    public String world() {
        return state.world();
    }

    /** @throws Refusal if the other bus is in another world */
    public void requireWorldOf(Bus other) {
        if (!world().equals(other.world())) {
            throw differentWorlds(path + " is in the world " + Refusal.quote(world()) + ", and " + other.path + " in "
                    + Refusal.quote(other.world()) + ". Both must be in one world.");
        }
    }

    static Refusal differentWorlds(String detail) {
        return new Refusal(409, "different-worlds", detail);
    }

    public BusState state() {
        return state;
    }

    public BusPath path() {
        return path;
    }

    public @Nullable Bus parent() {
        return parent;
    }

    public Collection<Bus> children() {
        return Collections.unmodifiableCollection(childrenByRank.values());
    }

    public Bus root() {
        return parent == null ? this : parent.root();
    }

    public boolean isLinkedTo(Bus other) {
        return equals(other.parent) || other.equals(parent);
    }

    /** The log entry from which on this bus has had its present path. */
    public long pathSinceEntry() {
        return parent == null ? placedAtEntry : Math.max(placedAtEntry, parent.pathSinceEntry());
    }

    /** Whether a bus of this tree may have been moved, renamed or removed after that log entry. */
    public boolean treeReshapedAfter(long entry) {
        return root().reshapedAtEntry > entry;
    }

    /** This bus and all below it, parents first. */
    public List<Bus> subtree() {
        return subtree(subtreeSize());
    }

    /** The first of {@link #subtree()}. */
    public List<Bus> subtree(int limit) {
        List<Bus> buses = new ArrayList<>(Math.min(limit, subtreeSize()));
        collect(buses, limit);
        return buses;
    }

    public int subtreeSize() {
        return descendants + 1;
    }

    private void collect(List<Bus> buses, int limit) {
        if (buses.size() < limit) {
            buses.add(this);
        }
        for (Iterator<Bus> next = childrenByRank.values().iterator(); buses.size() < limit && next.hasNext(); ) {
            next.next().collect(buses, limit);
        }
    }

    int height() {
        return 1 + childrenByRank.values().stream().mapToInt(Bus::height).max().orElse(0);
    }
}
