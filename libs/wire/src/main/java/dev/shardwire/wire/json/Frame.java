package dev.shardwire.wire.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Fields.Field;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;

/**
 * One JSON object: a socket frame or a request body. {@link #as} binds it to a record; the accessors read single fields
 * without a second pass, for hot paths. A field that is {@code null} counts as absent, except to {@link #raw}. Every
 * method throws a {@link Refusal} that names the field at fault.
 */
public final class Frame {
    private static final int MAX_LONG_CHARS = 18;

    private final byte[] source;
    private final int start;
    private final int end;
    private final Fields fields;
    private final boolean enveloped;
    private final @Nullable Refusal defect;

    Frame(byte[] source, int start, int end, Fields fields, boolean enveloped, @Nullable Refusal defect) {
        this.source = source;
        this.start = start;
        this.end = end;
        this.fields = fields;
        this.enveloped = enveloped;
        this.defect = defect;
    }

    public String type() {
        String type = text("type");
        if (type == null) {
            throw Refusal.missing("type");
        }
        return type;
    }

    /** Why this frame must be refused although it could be read: it breaks a limit, or repeats a field. */
    public @Nullable Refusal defect() {
        return defect;
    }

    public int sizeBytes() {
        return end - start;
    }

    public boolean has(String name) {
        Field field = fields.find(name);
        return field != null && field.value() != JsonToken.VALUE_NULL;
    }

    /** A whole number counts as its digits, as it does in {@link #as}. */
    public @Nullable String text(String name) {
        Object value = valueOf(name);
        if (value instanceof JsonToken) {
            throw Binding.mustBe(name, String.class);
        }
        return value == null ? null : value.toString();
    }

    public long integer(String name, long ifAbsent) {
        Object value = valueOf(name);
        if (value == null) {
            return ifAbsent;
        }
        return value instanceof Long number ? number : bind(name, Long.class);
    }

    /** The field as any type that {@link #as} would bind it to. */
    public <T> T get(String name, Class<T> type, T ifAbsent) {
        return has(name) ? bind(name, type) : ifAbsent;
    }

    public @Nullable RawJson raw(String name) {
        Field field = fields.find(name);
        return field == null ? null : new RawJson(Arrays.copyOfRange(source, field.start(), field.end()));
    }

    /** Refuses any field but these and, on a socket, {@code type} and {@code ref}. */
    public void allowOnly(List<String> known) {
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            if (!isEnvelope(field) && !known.contains(field.name())) {
                throw Refusal.unknownField(field.name(), known);
            }
        }
    }

    /** Binds a request, refusing unknown fields. A Refusal from the record's constructor comes through as it is. */
    public <T> T as(Class<T> type) {
        return Binding.strictly(withoutEnvelope(), type, "");
    }

    /** Binds what a service sent, ignoring unknown fields so that a client outlives newer servers. */
    public <T> T read(Class<T> type) {
        return Binding.leniently(Arrays.copyOfRange(source, start, end), type);
    }

    /** The refusal that an {@code error} frame reports. */
    public Refusal toRefusal() {
        return new Refusal(
                (int) integer("status", 400), get("code", String.class, ""), get("detail", String.class, ""));
    }

    @Override
    public String toString() {
        return new String(source, start, sizeBytes(), UTF_8);
    }

    Fields fields() {
        return fields;
    }

    private boolean isEnvelope(Field field) {
        return enveloped && (field.name().equals("type") || field.name().equals("ref"));
    }

    private byte[] withoutEnvelope() {
        ByteArrayOutputStream object = new ByteArrayOutputStream(sizeBytes());
        object.write('{');
        int previousEnd = start;
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            if (!isEnvelope(field)) {
                int nameStart = previousEnd;
                while (source[nameStart] != '"') {
                    nameStart++;
                }
                if (object.size() > 1) {
                    object.write(',');
                }
                object.write(source, nameStart, field.end() - nameStart);
            }
            previousEnd = field.end();
        }
        object.write('}');
        return object.toByteArray();
    }

    private <T> T bind(String name, Class<T> type) {
        RawJson raw = raw(name);
        if (raw == null) {
            throw Refusal.missing(name);
        }
        return Binding.strictly(raw.bytes(), type, name);
    }

    private @Nullable Object valueOf(String name) {
        Field field = fields.find(name);
        if (field == null || field.value() == JsonToken.VALUE_NULL) {
            return null;
        }
        int chars = field.end() - field.start();
        return field.value() == JsonToken.VALUE_NUMBER_INT && chars <= MAX_LONG_CHARS
                ? Long.valueOf(new String(source, field.start(), chars, UTF_8))
                : field.value();
    }
}
