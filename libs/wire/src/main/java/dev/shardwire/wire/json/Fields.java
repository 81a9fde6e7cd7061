package dev.shardwire.wire.json;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.SerializedString;

/**
 * The names of an object's fields in the order in which they were written, and those values that are strings. The objects
 * of an array tend to differ only in other values, and then share one of these.
 */
final class Fields {
    /** @param value a String; for anything else, its first token */
    record Field(SerializedString encodedName, Object value) {
        String name() {
            return encodedName.getValue();
        }
    }

    static final Fields NONE = new Fields(new Field[0]);
    static final int ABSENT = -1;

    private final Field[] fields;
    /** A bit for each name's hash, since most names that are looked for are absent. */
    private final long nameBits;

    private final int typeIndex;
    private @Nullable List<String> lastAllowed;
    private @Nullable List<String> lastExcepted;

    Fields(Field[] fields) {
        this.fields = fields;
        long bits = 0;
        for (Field field : fields) {
            bits |= 1L << field.name().hashCode();
        }
        nameBits = bits;
        typeIndex = indexOf("type");
    }

    int size() {
        return fields.length;
    }

    Field get(int index) {
        return fields[index];
    }

    int indexOf(String name) {
        return (nameBits & (1L << name.hashCode())) == 0 ? ABSENT : indexOf(name, fields, fields.length);
    }

    int typeIndex() {
        return typeIndex;
    }

    /** The first name that is in neither list. The envelope must be the same in every call. */
    @Nullable
    String firstUnknown(List<String> known, List<String> envelope) {
        if (!known.equals(lastAllowed)) {
            for (Field field : fields) {
                if (!envelope.contains(field.name()) && !known.contains(field.name())) {
                    return field.name();
                }
            }
            lastAllowed = known;
        }
        return null;
    }

    /** Whether the objects that share this can differ in no other fields than these. */
    boolean areStringsBut(List<String> except) {
        if (!except.equals(lastExcepted)) {
            for (Field field : fields) {
                if (!(field.value() instanceof String) && !except.contains(field.name())) {
                    return false;
                }
            }
            lastExcepted = except;
        }
        return true;
    }

    static int indexOf(String name, Field[] fields, int count) {
        int hash = name.hashCode();
        for (int i = 0; i < count; i++) {
            if (fields[i].name().hashCode() == hash && fields[i].name().equals(name)) {
                return i;
            }
        }
        return ABSENT;
    }
}
