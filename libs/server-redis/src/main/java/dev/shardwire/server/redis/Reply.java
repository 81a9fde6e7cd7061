package dev.shardwire.server.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value from Redis: bytes, an integer, a list, or nil (Lua's {@code false}). */
public final class Reply {
    static final Reply NIL = new Reply(null, List.of());

    private final @Nullable Object scalar;
    private final List<Reply> items;

    private Reply(@Nullable Object scalar, List<Reply> items) {
        this.scalar = scalar;
        this.items = items;
    }

    static Reply of(byte[] bytes) {
        return new Reply(bytes, List.of());
    }

    static Reply of(long number) {
        return new Reply(number, List.of());
    }

    static Reply of(List<Reply> items) {
        return new Reply(null, items);
    }

    public boolean isNil() {
        return this == NIL;
    }

    public boolean isNumber() {
        return scalar instanceof Long;
    }

    /** The reply's own array, not a copy. */
    public byte[] bytes() {
        if (scalar instanceof byte[] bytes) {
            return bytes;
        }
        throw new IllegalStateException("Expected a string from Redis, but got " + this);
    }

    public String text() {
        return scalar instanceof Long number ? number.toString() : new String(bytes(), UTF_8);
    }

    /** An integer, or a string of digits, which is how Redis returns stored numbers. */
    public long number() {
        return scalar instanceof Long number ? number : Long.parseLong(text());
    }

    /** The items of a list; none for any other reply. */
    public List<Reply> list() {
        return items;
    }

    /** Counts from 0. */
    public Reply get(int index) {
        return items.get(index);
    }

    public int size() {
        return items.size();
    }

    @Override
    public String toString() {
        if (isNil()) {
            return "nil";
        }
        return scalar == null ? items.toString() : text();
    }
}
