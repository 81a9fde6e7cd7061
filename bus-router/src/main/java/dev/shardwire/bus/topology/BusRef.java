package dev.shardwire.bus.topology;

import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Limits;
import org.jspecify.annotations.Nullable;

/**
 * A bus as a request names it. Text without a slash is an id, or failing that the name of a root.
 *
 * @param field the request's field, for the refusal
 */
public record BusRef(String field, BusPath path, @Nullable String id) {
    public static BusRef parse(String field, String typed, Limits limits) {
        return new BusRef(field, BusPath.parse(field, typed, limits), typed.contains("/") ? null : typed.strip());
    }
}
