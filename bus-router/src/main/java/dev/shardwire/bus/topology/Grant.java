package dev.shardwire.bus.topology;

import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;

/** The buses that a caller may use. */
public interface Grant {
    Grant EVERYTHING = path -> true;

    boolean covers(BusPath path);

    default void require(String field, BusPath path) {
        if (!covers(path)) {
            throw refusal(field);
        }
    }

    /** What {@code within} may name for this sender. */
    default Grant withAncestorsOf(BusPath sender) {
        return path -> path.isPrefixOf(sender) || covers(path);
    }

    static Refusal refusal(String field) {
        return Refusal.forbidden("'" + field + "' lies outside the token's 'buses' claim.");
    }
}
