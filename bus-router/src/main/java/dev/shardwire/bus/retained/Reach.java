package dev.shardwire.bus.retained;

import dev.shardwire.bus.topology.Bus;
import org.jspecify.annotations.Nullable;

/**
 * How far a retained value climbs from its bus. It names a bus by its id, so that it follows the tree.
 *
 * @param topId {@code -} for the root, whichever bus that is by then
 */
public record Reach(String topId) {
    public static final Reach WHOLE_TREE = new Reach("-");

    /** The highest bus that it reaches. A value that was cut off from its top stays within its own bus. */
    public Bus topFrom(Bus bus) {
        if (equals(WHOLE_TREE)) {
            return bus.root();
        }
        Bus top = ancestorOf(bus);
        return top != null ? top : bus;
    }

    public boolean covers(Bus from, Bus reader) {
        return topFrom(from).path().isPrefixOf(reader.path());
    }

    /** Whether it leaves the subtree of an ancestor, or would if that had a parent. */
    boolean climbsAbove(Bus ancestor, Bus from) {
        return equals(WHOLE_TREE) || !ancestor.path().isPrefixOf(topFrom(from).path());
    }

    /** One that covers both, also after the tree has changed. */
    public Reach widenedTo(Reach other) {
        return equals(other) ? this : WHOLE_TREE;
    }

    private @Nullable Bus ancestorOf(Bus bus) {
        Bus above = bus;
        while (above != null && !above.id().equals(topId)) {
            above = above.parent();
        }
        return above;
    }
}
