package dev.shardwire.bus.topology;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The changes to the forest that one log entry will make: many creations, or one other edit. Each method plans its
 * change or throws a refusal, and leaves the forest untouched.
 */
public final class TopologyEdit {

    /** Each takes a few rounds with the other partitions, and the first must still stand at the end. */
    private static final int MAX_CLAIMS = 100;

    private final Forest forest;
    private final OtherPartitions others;
    private final ForestLimits limits;
    private final List<Change> changes = new ArrayList<>();
    private final List<Edited> moves = new ArrayList<>();
    private final Map<BusPath, BusState> created = new HashMap<>();
    private final List<String> claims = new ArrayList<>();
    private final List<Cleared> cleared = new ArrayList<>();
    private final Map<Bus, Integer> histories = new HashMap<>();
    private final Set<String> alteredWorlds = new HashSet<>();

    private boolean displacesBuses;

    /** The bus at a path, and whether it is new. */
    public record Found(BusState bus, BusPath path, boolean created) {}

    /** A bus as it is, with the parent, path and state that it will have. */
    public record Edited(Bus bus, @Nullable Bus parent, BusPath path, BusState state) {}

    /** A bus loses the retained values of a topic or, with none, of all. */
    public record Cleared(Bus bus, @Nullable String topic) {}

    public TopologyEdit(Forest forest, OtherPartitions others, int maxDepth, int maxBuses) {
        this.forest = forest;
        this.others = others;
        limits = new ForestLimits(forest, others, maxDepth, maxBuses);
    }

    /**
     * Finds the bus at {@code path}, or plans it and its missing ancestors, whose links are perfect.
     *
     * @param namedWorld null for that of the tree, or the default for a new one
     */
    public Found create(BusPath path, @Nullable String namedWorld, LinkSettings link) {
        List<String> names = path.names();
        limits.requireDepth(names.size());
        BusState root = find(path.root());
        String world = root != null ? root.world() : requireNonNullElse(namedWorld, BusState.DEFAULT_WORLD);
        if (namedWorld != null && !namedWorld.equals(world)) {
            throw rootInAnotherWorld(path.root(), world);
        }
        BusState existing = find(path);
        if (existing != null) {
            return new Found(existing, path, false);
        }
        if (root == null) {
            claim(new NewRoot(names.get(0), world));
        }
        if (!forest.hasWorld(world)) {
            // One of this name may just have been deleted, with messages in transit.
            alteredWorlds.add(world);
        }
        List<BusPath> fromRoot = new ArrayList<>();
        BusPath above = new BusPath("");
        for (String name : names) {
            above = above.child(name);
            fromRoot.add(above);
        }
        limits.reserve(fromRoot.stream().filter(step -> find(step) == null).toList());
        String parentId = null;
        for (int i = 0; i < names.size() - 1; i++) {
            BusState ancestor = find(fromRoot.get(i));
            parentId = (ancestor != null
                            ? ancestor
                            : add(fromRoot.get(i), world, names.get(i), parentId, LinkSettings.PERFECT))
                    .id();
        }
        return new Found(add(path, world, names.get(names.size() - 1), parentId, link), path, true);
    }

    /**
     * Gives all these buses of a world their links, and creates those that are missing. It is all that the edit does.
     *
     * @return how many buses change
     */
    public int put(String world, Map<BusPath, LinkSettings> links, Grant grant) {
        if (forest.hasWorld(world)) {
            forest.requireWorld(world, grant);
        }
        alteredWorlds.add(world);
        try {
            links.entrySet().stream()
                    .sorted(Comparator.comparingInt(bus -> bus.getKey().names().size()))
                    .forEachOrdered(bus -> put(world, bus.getKey(), bus.getValue()));
        } catch (Refusal | Unclaimed notPlanned) {
            changes.clear();
            claims.clear();
            throw notPlanned;
        }
        return changes.size();
    }

    /** Joins two trees. Unless it is {@code directed}, which makes the first bus the parent, this chooses the parent. */
    public Edited attach(BusRef first, BusRef second, boolean directed, Grant grant) {
        Bus a = forest.require(first, grant);
        Bus b = forest.require(second, grant);
        a.requireWorldOf(b);
        refuseUnjoinable(a, b);
        boolean aIsParent = directed || a.parent != null || (b.parent == null && a.descendants >= b.descendants);
        Bus parent = aIsParent ? a : b;
        Bus child = aIsParent ? b : a;
        if (child.parent != null) {
            throw new Refusal(409, "child-has-parent", child.path + " already has a parent. Detach it first.");
        }
        limits.requireDepth(parent.path.names().size() + child.height());
        return move(child, parent, child.state.name());
    }

    public Edited detach(BusRef ref, @Nullable String newName, Grant grant) {
        Bus bus = forest.require(ref, grant);
        String name = requireNonNullElse(newName, bus.state.name());
        grant.require("bus", BusPath.root(name));
        if (bus.parent == null) {
            throw new Refusal(409, "not-attached", bus.path + " is a root already.");
        }
        return move(bus, null, name);
    }

    /** @param newName null to keep its name */
    public Edited update(BusRef ref, @Nullable String newName, UnaryOperator<LinkSettings> relink, Grant grant) {
        Bus bus = forest.require(ref, grant);
        BusState old = bus.state;
        String name = requireNonNullElse(newName, old.name());

        BusState state =
                new BusState(old.id(), old.world(), name, old.parentId(), old.rank(), relink.apply(old.link()));
        Edited edited = new Edited(bus, bus.parent, Bus.pathUnder(bus.parent, name), state);
        grant.require("name", edited.path);
        if (!name.equals(old.name())) {
            place(edited);
        } else if (!state.equals(old)) {
            changes.add(new Change.LinkChanged(state));
            alteredWorlds.add(bus.world());
        }
        return edited;
    }

    /** @param change gets the world as it is, and may refuse */
    public WorldState updateWorld(String name, UnaryOperator<WorldState> change, Grant grant) {
        forest.requireWorld(name, grant);
        alteredWorlds.add(name);
        WorldState old = forest.world(name);
        WorldState world = change.apply(old);
        if (!world.equals(old)) {
            changes.add(new Change.WorldSet(world));
        }
        return world;
    }

    /** The bus, if it may be removed. */
    public Bus removable(BusRef ref, boolean recursive, Grant grant) {
        Bus bus = forest.require(ref, grant);
        if (bus.descendants > 0 && !recursive) {
            throw new Refusal(
                    409, "has-children", bus.path + " has buses below it. Pass recursive=true to remove them too.");
        }
        return bus;
    }

    public Bus remove(Bus bus) {
        List<Bus> leavesFirst = bus.subtree();
        Collections.reverse(leavesFirst);
        for (Bus below : leavesFirst) {
            changes.add(new Change.Removed(below.id()));
            cleared.add(new Cleared(below, null));
        }
        if (bus.subtreeSize() == forest.worlds(Grant.EVERYTHING).getOrDefault(bus.world(), 0)) {
            changes.add(new Change.WorldRemoved(bus.world()));
        } else {
            alteredWorlds.add(bus.world());
        }
        displacesBuses = true;
        return bus;
    }

    public Bus clear(Bus bus, String topic) {
        cleared.add(new Cleared(bus, topic));
        return bus;
    }

    /** @param count how many of its group's messages the bus keeps; at least 1 */
    public Bus keepHistory(Bus bus, int count) {
        histories.put(bus, count);
        return bus;
    }

    public Map<Bus, Integer> histories() {
        return histories;
    }

    public List<Cleared> cleared() {
        return cleared;
    }

    public List<Change> changes() {
        return changes;
    }

    /** The worlds whose messages in transit may fare differently afterwards. */
    public Set<String> alteredWorlds() {
        return alteredWorlds;
    }

    /** Those that must still stand at the commit. */
    public List<String> claims() {
        return claims;
    }

    /** The buses that are attached or detached. */
    public List<Edited> moves() {
        return moves;
    }

    /** Whether some path will cease to name the bus that it names now. */
    public boolean displacesBuses() {
        return displacesBuses;
    }

    public static Refusal rootInAnotherWorld(BusPath root, String itsWorld) {
        return Bus.differentWorlds(root + " is in the world " + Refusal.quote(itsWorld)
                + ". Name that world, or give the root another name: all worlds share the names of roots.");
    }

    public static Refusal nameTaken(BusPath path) {
        return new Refusal(409, "name-taken", "There is a bus " + path + " already. Give one of them another name.");
    }

    private void put(String world, BusPath path, LinkSettings link) {
        if (claims.size() >= MAX_CLAIMS && find(path.root()) == null) {
            throw Refusal.tooLarge("With several partitions, one call may make " + MAX_CLAIMS
                    + " new roots. Send the trees in parts.");
        }
        BusState bus = create(path, world, link).bus();
        if (!bus.link().equals(link)) {
            changes.add(new Change.LinkChanged(
                    new BusState(bus.id(), world, bus.name(), bus.parentId(), bus.rank(), link)));
        }
    }

    private void claim(NewRoot root) {
        others.claimOn(root).ifPresent(claims::add);
    }

    private static void refuseUnjoinable(Bus a, Bus b) {
        if (a.path.isPrefixOf(b.path) || b.path.isPrefixOf(a.path)) {
            String why = a.path.equals(b.path)
                    ? " cannot be attached to itself."
                    : " and " + b.path + " are already attached.";
            throw new Refusal(409, "already-attached", a.path + why);
        }
        if (a.parent != null && b.parent != null) {
            throw new Refusal(
                    409, "both-have-parents", a.path + " and " + b.path + " both have parents. Detach one first.");
        }
    }

    private Edited move(Bus bus, @Nullable Bus parent, String name) {
        String parentId = parent == null ? null : parent.id();
        BusState state = new BusState(bus.id(), bus.world(), name, parentId, forest.nextRank(), bus.state.link());
        Edited moved = new Edited(bus, parent, Bus.pathUnder(parent, name), state);
        place(moved);
        moves.add(moved);
        return moved;
    }

    private void place(Edited edited) {
        BusPath path = edited.path;
        if (forest.at(path) != null) {
            throw nameTaken(path);
        }
        if (edited.parent == null) {
            claim(new NewRoot(edited.state.name(), edited.state.world()));
        }
        int longerBy = path.text().length() - edited.bus.path.text().length();
        limits.requireRoomForChars((long) edited.bus.subtreeSize() * longerBy);
        changes.add(new Change.Placed(edited.state));
        alteredWorlds.add(edited.state.world());
        displacesBuses = true;
    }

    private BusState add(BusPath path, String world, String name, @Nullable String parentId, LinkSettings link) {
        // Random, so that an id from before Redis lost its data names nothing rather than another bus.
        String id = "b" + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
        BusState bus = new BusState(id, world, name, parentId, forest.nextRank() + created.size(), link);
        created.put(path, bus);
        changes.add(new Change.Placed(bus));
        return bus;
    }

    /** Each creation sees those planned before it. */
    private @Nullable BusState find(BusPath path) {
        Bus bus = forest.at(path);
        return bus != null ? bus.state : created.get(path);
    }
}
