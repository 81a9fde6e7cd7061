package dev.shardwire.bus.topology;

import static java.util.Objects.requireNonNull;

import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** All buses of a partition, as of one point in its log. A change costs by the subtree that it moves. */
public final class Forest {

    private final Map<String, Bus> byId = new HashMap<>();
    private final Map<BusPath, Bus> byPath = new HashMap<>();
    private final SortedMap<Long, Bus> rootsByRank = new TreeMap<>();
    private final Map<String, Integer> busesByWorld = new HashMap<>();
    private final Map<String, WorldState> setWorlds = new HashMap<>();
    private final Set<String> worldsThatSizeData = new HashSet<>();
    private long lastRank;
    private long pathChars;

    /** Rebuilds a forest from its stored buses, which come in any order. */
    public static Forest restore(Collection<BusState> stored, ToLongFunction<String> placedAtEntry, long movedAtEntry) {
        Map<String, List<BusState>> childrenOf = new HashMap<>();
        List<BusState> parentsFirst = new ArrayList<>();
        for (BusState bus : stored) {
            String parent = bus.parentId();
            (parent == null ? parentsFirst : childrenOf.computeIfAbsent(parent, id -> new ArrayList<>())).add(bus);
        }
        Forest forest = new Forest();
        for (int i = 0; i < parentsFirst.size(); i++) {
            BusState bus = parentsFirst.get(i);
            forest.place(bus, placedAtEntry.applyAsLong(bus.id()));
            parentsFirst.addAll(childrenOf.getOrDefault(bus.id(), List.of()));
        }
        forest.rootsByRank.values().forEach(root -> root.reshapedAtEntry = movedAtEntry);
        return forest;
    }

    public @Nullable Bus withId(String id) {
        return byId.get(id);
    }

    public @Nullable Bus at(BusPath path) {
        return byPath.get(path);
    }

    public @Nullable Bus find(BusRef ref) {
        Bus bus = ref.id() == null ? null : byId.get(ref.id());
        return bus != null ? bus : byPath.get(ref.path());
    }

    /** The bus that a request names. A path outside the grant is refused alike whether or not a bus is there. */
    public Bus require(BusRef ref, Grant grant) {
        Bus bus = find(ref);
        ref.requireGranted(grant, bus != null ? bus.path : ref.path());
        if (bus == null) {
            throw ref.notFound();
        }
        return bus;
    }

    /** The tops of the subtrees that make up all that a grant covers. */
    public List<Bus> tops(Grant grant) {
        List<Bus> tops = new ArrayList<>();
        findTops(rootsByRank.values(), grant, tops);
        return tops;
    }

    private static void findTops(Collection<Bus> buses, Grant grant, List<Bus> tops) {
        for (Bus bus : buses) {
            if (grant.covers(bus.path)) {
                tops.add(bus);
            } else {
                findTops(bus.children(), grant, tops);
            }
        }
    }

    public int size() {
        return byId.size();
    }

    /** How many buses the grant covers in each world in which it covers any. */
    public Map<String, Integer> worlds(Grant grant) {
        if (grant.equals(Grant.EVERYTHING)) {
            return Collections.unmodifiableMap(busesByWorld);
        }
        return tops(grant).stream().collect(Collectors.toMap(Bus::world, Bus::subtreeSize, Integer::sum));
    }

    public int worldCount() {
        return busesByWorld.size();
    }

    public boolean hasWorld(String name) {
        return busesByWorld.containsKey(name);
    }

    public WorldState world(String name) {
        WorldState set = setWorlds.get(name);
        return set != null ? set : WorldState.initial(name);
    }

    /** Whether any world simulates the publishes that have no size. */
    public boolean sizesAnyData() {
        return !worldsThatSizeData.isEmpty();
    }

    public boolean sizesDataOn(Bus bus) {
        return worldsThatSizeData.contains(bus.world());
    }

    public List<Bus> rootsOf(String world) {
        return rootsByRank.values().stream()
                .filter(root -> root.world().equals(world))
                .toList();
    }

    /** Refuses a world that is missing, or of which the grant leaves anything out. */
    public void requireWorld(String world, Grant grant) {
        if (!hasWorld(world)) {
            throw noWorld(world);
        }
        if (!grant.equals(Grant.EVERYTHING)
                && !rootsOf(world).stream().map(Bus::path).allMatch(grant::covers)) {
            throw Refusal.forbidden(
                    "The token's 'buses' claim must cover every root of the world " + Refusal.quote(world) + ".");
        }
    }

    public static Refusal noWorld(String name) {
        return Refusal.notFound("There is no world " + Refusal.quote(name) + ". Name it as 'world' in POST /v1/buses.");
    }

    /** Whether the bus is here, or would be if it existed. */
    public boolean hasTreeOf(BusRef ref) {
        return find(ref) != null || byPath.containsKey(ref.path().root());
    }

    long pathChars() {
        return pathChars;
    }

    long nextRank() {
        return lastRank + 1;
    }

    /** Applies a change of that log entry, and returns the buses that it moved, renamed or removed. */
    public List<Bus> apply(Change change, long entry) {
        if (change instanceof Change.Placed placed) {
            return place(placed.bus(), entry);
        }
        if (change instanceof Change.Removed gone) {
            Bus removed = requireNonNull(byId.remove(gone.id()));
            busesByWorld.computeIfPresent(removed.world(), (world, buses) -> buses == 1 ? null : buses - 1);
            return unlink(removed, entry);
        }
        if (change instanceof Change.LinkChanged changed) {
            requireNonNull(byId.get(changed.bus().id())).state = changed.bus();
        } else if (change instanceof Change.WorldSet set) {
            set(set.world());
        } else if (change instanceof Change.WorldRemoved gone) {
            setWorlds.remove(gone.name());
            worldsThatSizeData.remove(gone.name());
        }
        return List.of();
    }

    /** Takes a changed world, or a stored one. */
    public void set(WorldState world) {
        setWorlds.put(world.name(), world);
        if (world.sizeFromData()) {
            worldsThatSizeData.add(world.name());
        } else {
            worldsThatSizeData.remove(world.name());
        }
    }

    private List<Bus> place(BusState state, long entry) {
        Bus bus = byId.computeIfAbsent(state.id(), id -> {
            busesByWorld.merge(state.world(), 1, Integer::sum);
            return new Bus(state);
        });
        List<Bus> moved = bus.equals(byPath.get(bus.path)) ? unlink(bus, entry) : List.of();
        bus.state = state;
        bus.placedAtEntry = entry;
        bus.parent = state.parentId() == null ? null : requireNonNull(byId.get(state.parentId()));
        lastRank = Math.max(lastRank, state.rank());
        siblingsOf(bus).put(state.rank(), bus);
        countInAncestors(bus, bus.descendants + 1);
        for (Bus below : bus.subtree()) {
            below.path = Bus.pathUnder(below.parent, below.state.name());
            byPath.put(below.path, below);
            pathChars += below.path.text().length();
        }
        return moved;
    }

    private List<Bus> unlink(Bus bus, long entry) {
        bus.root().reshapedAtEntry = entry;
        siblingsOf(bus).remove(bus.state.rank());
        countInAncestors(bus, -(bus.descendants + 1));
        List<Bus> subtree = bus.subtree();
        for (Bus below : subtree) {
            byPath.remove(below.path);
            pathChars -= below.path.text().length();
        }
        return subtree;
    }

    private SortedMap<Long, Bus> siblingsOf(Bus bus) {
        return bus.parent == null ? rootsByRank : bus.parent.childrenByRank;
    }

    private static void countInAncestors(Bus bus, int change) {
        for (Bus above = bus.parent; above != null; above = above.parent) {
            above.descendants += change;
        }
    }
}
