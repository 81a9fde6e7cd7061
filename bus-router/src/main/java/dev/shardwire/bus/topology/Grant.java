package dev.shardwire.bus.topology;

import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;

/** The buses that a caller may use. */
public interface Grant {
    Grant EVERYTHING = path -> true;

    boolean covers(BusPath path);

    /** A sender may name its own ancestors, whatever its grant. */
    default Grant orAbove(BusPath sender) {
        return path -> path.isPrefixOf(sender) || covers(path);
    }

    default void require(String field, BusPath path) {
        if (!covers(path)) {
            throw Refusal.forbidden("'" + field + "' lies outside the token's 'buses' claim.");
        }
    }
}
