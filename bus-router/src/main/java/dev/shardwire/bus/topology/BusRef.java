package dev.shardwire.bus.topology;

import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * A bus as a request names it. Text without a slash is an id, or failing that the name of a root.
 *
 * @param field the request's field, for the refusal
 */
public record BusRef(String field, BusPath path, @Nullable String id) {
    /** The field of a bus in a URL's path. Its caller typed no field's name, and may have given a path. */
    public static final String IN_URL = "id";

    public static BusRef parse(String field, String typed, Limits limits) {
        return new BusRef(field, BusPath.parse(field, typed, limits), typed.contains("/") ? null : typed.strip());
    }

    /** @param actual the path of the bus that this names */
    void requireGranted(Grant grant, BusPath actual) {
        if (field.equals(IN_URL) && !grant.covers(actual)) {
            throw Refusal.forbidden("The bus " + quoted() + " lies outside the token's 'buses' claim.");
        }
        grant.require(field, actual);
    }

    Refusal notFound() {
        String missing = field.equals(IN_URL) ? "There is no bus " : "'" + field + "' names no bus: ";
        return Refusal.notFound(missing + quoted() + ". Create it with POST /v1/buses.");
    }

    private String quoted() {
        return Refusal.quote(id != null ? id : path.text());
    }
}
