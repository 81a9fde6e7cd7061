package dev.shardwire.bus.topology;

import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;

/** The buses that a caller may use. */
public interface Grant {
    Grant EVERYTHING = path -> true;

    boolean covers(BusPath path);

    default void require(String field, BusPath path) {
        if (!covers(path)) {
            throw Refusal.forbidden("'" + field + "' lies outside the token's 'buses' claim.");
        }
    }
}
