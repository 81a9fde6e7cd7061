package dev.shardwire.server.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A script's reply or a part of it, as Spring Data gives it: bytes, an integer, a list, or nil (Lua's {@code false}). */
public final class Reply {
    private final @Nullable Object value;

    Reply(@Nullable Object value) {
        this.value = value;
    }

    public boolean isNil() {
        return value == null;
    }

    public boolean isNumber() {
        return value instanceof Long;
    }

    /** The reply's own array, not a copy. */
    @SuppressWarnings("ByteBufferBackingArray") // Spring Data gives each string an array of exactly its size.
    public byte[] bytes() {
        if (value instanceof ByteBuffer bytes) {
            return bytes.array();
        }
        throw new IllegalStateException("Expected a string from Redis, but got " + this);
    }

    public String text() {
        return value instanceof Long number ? number.toString() : new String(bytes(), UTF_8);
    }

    /** An integer, or a string of digits, which is how Redis returns stored numbers. */
    public long number() {
        return value instanceof Long number ? number : Long.parseLong(text());
    }

    /** The items of a list; none for any other reply. */
    public List<Reply> list() {
        return items().stream().map(Reply::new).toList();
    }

    /** Goes through a list of names, each followed by its value, which is how Redis returns a hash. */
    public void forEachField(BiConsumer<String, Reply> action) {
        for (int i = 0; i < size(); i += 2) {
            action.accept(get(i).text(), get(i + 1));
        }
    }

    /** Counts from 0. */
    public Reply get(int index) {
        return new Reply(items().get(index));
    }

    public int size() {
        return items().size();
    }

    @Override
    public String toString() {
        if (value instanceof List) {
            return list().toString();
        }
        return isNil() ? "nil" : text();
    }

    private List<?> items() {
        return value instanceof List<?> items ? items : List.of();
    }
}
