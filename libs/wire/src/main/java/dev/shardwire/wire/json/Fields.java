package dev.shardwire.wire.json;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The fields of one object, in the order in which they were written. */
final class Fields {
    /** @param value a String; for anything else, its first token */
    record Field(String name, Object value, int start, int end) {}

    private Field[] fields = new Field[6];
    private int size;
    /** A bit for each name's hash, since most names that are looked for are absent. */
    private long nameBits;

    int size() {
        return size;
    }

    Field get(int index) {
        return fields[index];
    }

    void add(Field field) {
        if (size == fields.length) {
            fields = Arrays.copyOf(fields, 2 * size);
        }
        fields[size++] = field;
        nameBits |= 1L << field.name.hashCode();
    }

    @Nullable
    Field find(String name) {
        int hash = name.hashCode();
        if ((nameBits & (1L << hash)) != 0) {
            for (int i = 0; i < size; i++) {
                if (fields[i].name.hashCode() == hash && fields[i].name.equals(name)) {
                    return fields[i];
                }
            }
        }
        return null;
    }

    /**
     * The string field at this index, if the text has it again at {@code start}. The objects of an array tend to repeat
     * their type and address, which are then decoded once.
     */
    @Nullable
    Field repeated(int index, String name, byte[] text, int start) {
        if (index >= size) {
            return null;
        }
        Field earlier = fields[index];
        int end = start + earlier.end - earlier.start;
        boolean same = earlier.value instanceof String
                && earlier.name.equals(name)
                && end <= text.length
                && Arrays.equals(text, earlier.start, earlier.end, text, start, end);
        return same ? new Field(name, earlier.value, start, end) : null;
    }
}
