package dev.shardwire.bus.api;

import dev.shardwire.bus.delivery.Start;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Checks the fields that several requests share. */
public final class Fields {
    private Fields() {}

    static String required(String field, @Nullable String text) {
        if (text == null) {
            throw Refusal.missing(field);
        }
        return text;
    }

    public static BusRef bus(String field, @Nullable String text, Limits limits) {
        return BusRef.parse(field, required(field, text), limits);
    }

    static @Nullable BusRef optionalBus(String field, @Nullable String text, Limits limits) {
        return text == null || text.isEmpty() ? null : BusRef.parse(field, text, limits);
    }

    /** It goes back to its sender in every message, so it is checked but not normalised. */
    static String label(Frame frame, Limits limits) {
        String label = required("sub", frame.text("sub"));
        limits.name("sub", label);
        return label;
    }

    /** Of a bus or a world. */
    static @Nullable String name(String field, @Nullable String text, Limits limits) {
        if (text != null && text.contains("/")) {
            throw Refusal.badRequest("'" + field + "' is one name, not a path, so it must not contain a slash.");
        }
        return text == null ? null : limits.name(field, text);
    }

    /** The most items that a list may have. */
    static int limit(@Nullable Integer limit) {
        if (limit != null && limit < 1) {
            throw Refusal.badRequest("'limit' must be at least 1.");
        }
        return limit == null ? Integer.MAX_VALUE : limit;
    }

    static double size(double size) {
        if (!Double.isFinite(size) || size < 0) {
            throw Refusal.badRequest("'size' must be 0 for real data, or a number above 0 for simulated data.");
        }
        return size;
    }

    public static void requireLimit(int limit, int most) {
        if (limit < 1 || limit > most) {
            throw Refusal.badRequest("'limit' must be from 1 to " + most + ".");
        }
    }

    /** The refusal of a whole array, for that of one of its items. */
    static Refusal atIndex(int index, Refusal refusal) {
        return new Refusal(refusal.status(), refusal.code(), "At index " + index + ": " + refusal.detail());
    }

    static boolean isNow(String after) {
        return after.strip().equalsIgnoreCase("now");
    }

    /** Checks {@code after} now, and places it in the log once the bus is known. */
    static BiFunction<Bus, State, Start> after(String text) {
        if (isNow(text)) {
            return (bus, state) -> Start.now(state);
        }
        Cursor cursor = Cursor.parse("after", text);
        return (bus, state) -> Start.after(cursor, bus, state);
    }
}
