package dev.shardwire.bus.topology;

import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides what attaching, detaching, editing and removing do to a forest, and leaves it untouched. */
public final class Reshaper {
    private final Forest forest;
    private final int maxDepth;

    public Reshaper(Forest forest, int maxDepth) {
        this.forest = forest;
        this.maxDepth = maxDepth;
    }

    /** A bus getting another parent, or none. */
    public record Move(Bus bus, @Nullable Bus parent, BusPath newPath, BusState state) {}

    /** Joins two trees, choosing which bus becomes the parent. */
    public Move attach(Bus a, Bus b) {
        refuseUnjoinable(a, b);
        boolean aIsParent = a.parent != null || (b.parent == null && a.descendants >= b.descendants);
        return aIsParent ? adopt(a, b) : adopt(b, a);
    }

    public Move adopt(Bus parent, Bus child) {
        refuseUnjoinable(parent, child);
        if (child.parent != null) {
            throw new Refusal(409, "child-has-parent", child.path + " already has a parent. Detach it first.");
        }
        refuseDepth(parent.depth() + child.height(), maxDepth);
        return move(child, parent, child.state.name());
    }

    public Move detach(Bus bus, @Nullable String newName) {
        if (bus.parent == null) {
            throw new Refusal(409, "not-attached", bus.path + " is a root already.");
        }
        return move(bus, null, newName != null ? newName : bus.state.name());
    }

    public List<Change> edit(Bus bus, BusState edited) {
        if (edited.name().equals(bus.state.name())) {
            return edited.equals(bus.state) ? List.of() : List.of(new Change.BandwidthChanged(edited));
        }
        newPath(bus, bus.parent, edited.name());
        return List.of(new Change.Placed(edited));
    }

    public List<Change> remove(Bus bus, boolean recursive) {
        if (bus.descendants > 0 && !recursive) {
            throw new Refusal(
                    409, "has-children", bus.path + " has buses below it. Pass recursive=true to remove them too.");
        }
        List<Change> leavesFirst = new ArrayList<>();
        bus.subtree().forEach(below -> leavesFirst.add(new Change.Removed(below.id())));
        Collections.reverse(leavesFirst);
        return leavesFirst;
    }

    static void refuseDepth(int depth, int maxDepth) {
        if (depth > maxDepth) {
            throw Refusal.badRequest("The path would be " + depth + " buses deep, over the limit of " + maxDepth + ".");
        }
    }

    private static void refuseUnjoinable(Bus a, Bus b) {
        if (a.path.isPrefixOf(b.path) || b.path.isPrefixOf(a.path)) {
            throw new Refusal(409, "already-attached", a.path + " and " + b.path + " are already attached.");
        }
        if (a.parent != null && b.parent != null) {
            throw new Refusal(
                    409, "both-have-parents", a.path + " and " + b.path + " both have parents. Detach one first.");
        }
    }

    private Move move(Bus bus, @Nullable Bus parent, String name) {
        String parentId = parent == null ? null : parent.id();
        BusState moved = new BusState(bus.id(), name, parentId, forest.nextRank(), bus.state.bandwidth());
        return new Move(bus, parent, newPath(bus, parent, name), moved);
    }

    private BusPath newPath(Bus bus, @Nullable Bus parent, String name) {
        BusPath path = Bus.pathUnder(parent, name);
        if (forest.at(path) != null) {
            throw new Refusal(409, "name-taken", "There is a bus " + path + " already. Give one of them another name.");
        }
        forest.requireRoomFor(
                (bus.descendants + 1L) * (path.text().length() - bus.path.text().length()));
        return path;
    }
}
