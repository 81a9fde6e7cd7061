package dev.shardwire.wire.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.ResponderError;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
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
    /** Where each field's value starts and ends. */
    private final int[] bounds;

    private final List<String> envelope;
    private final @Nullable Refusal defect;

    Frame(
            byte[] source,
            int start,
            int end,
            Fields fields,
            int[] bounds,
            List<String> envelope,
            @Nullable Refusal defect) {
        this.source = source;
        this.start = start;
        this.end = end;
        this.fields = fields;
        this.bounds = bounds;
        this.envelope = envelope;
        this.defect = defect;
    }

    public String type() {
        String type = text(fields.typeIndex());
        if (type == null) {
            throw Refusal.missing("type");
        }
        return type;
    }

    /** Why this frame must be refused although it could be read: it breaks a limit, repeats a field, or has half of a character in a key. */
    public @Nullable Refusal defect() {
        return defect;
    }

    public int sizeBytes() {
        return end - start;
    }

    public boolean has(String name) {
        return isGiven(fields.indexOf(name));
    }

    /** A whole number counts as its digits, as it does in {@link #as}. */
    public @Nullable String text(String name) {
        return text(fields.indexOf(name));
    }

    public long integer(String name, long ifAbsent) {
        int index = fields.indexOf(name);
        if (!isGiven(index)) {
            return ifAbsent;
        }
        return isShortInteger(index) ? integerAt(index) : bind(name, Long.class);
    }

    /** Whether the field is this number, written in plain digits. It never refuses. */
    public boolean spells(String name, long number) {
        int index = fields.indexOf(name);
        return index != Fields.ABSENT && isShortInteger(index) && integerAt(index) == number;
    }

    /** False if absent. */
    public boolean flag(String name) {
        int index = fields.indexOf(name);
        return isGiven(index) && (fields.get(index).value() == JsonToken.VALUE_TRUE || bind(name, Boolean.class));
    }

    /** The field as any type that {@link #as} would bind it to. */
    public <T> T get(String name, Class<T> type, T ifAbsent) {
        return has(name) ? bind(name, type) : ifAbsent;
    }

    public @Nullable RawJson raw(String name) {
        int index = fields.indexOf(name);
        return index == Fields.ABSENT
                ? null
                : RawJson.wellFormed(Arrays.copyOfRange(source, startOf(index), endOf(index)));
    }

    /** Whether both are without defect, and have the same fields in the same order, with the same values but for those named. */
    public boolean repeats(Frame other, List<String> except) {
        if (defect != null || other.defect != null || fields.size() != other.fields.size()) {
            return false;
        }
        if (fields.equals(other.fields) && fields.areStringsBut(except)) {
            return true;
        }
        for (int i = 0; i < fields.size(); i++) {
            String name = fields.get(i).name();
            if (!name.equals(other.fields.get(i).name()) || !(repeatsValue(other, i) || except.contains(name))) {
                return false;
            }
        }
        return true;
    }

    /** Refuses any field but these and, on a socket, {@code type} and {@code ref}. */
    public void allowOnly(List<String> known) {
        String unknown = fields.firstUnknown(known, envelope);
        if (unknown != null) {
            throw Refusal.unknownField(unknown, known);
        }
    }

    /** Binds a request, refusing unknown fields. A Refusal from the record's constructor comes through as it is. */
    public <T> T as(Class<T> type) {
        return Binding.strictly(without(envelope), type, "");
    }

    /** As {@link #as} for each, with one parser, which costs about as much to make as a small frame does to read. */
    @SuppressWarnings("unchecked") // An array of that type.
    public static <T> List<T> allAs(List<Frame> frames, Class<T> type) {
        if (frames.isEmpty()) {
            return List.of();
        }
        ByteBuffer array = ByteBuffer.allocate(
                frames.stream().mapToInt(frame -> frame.sizeBytes() + 1).sum() + 1);
        for (Frame frame : frames) {
            frame.writeWithout(frame.envelope, array.put((byte) (array.position() == 0 ? '[' : ',')));
        }
        return List.of((T[]) Binding.strictly(written(array.put((byte) ']')), type.arrayType(), ""));
    }

    /** As {@link #as}, for a type that leaves {@code data} to {@link #raw}, which spares it a second pass. */
    public <T> T asWithoutData(Class<T> type) {
        return Binding.strictly(
                without(Stream.concat(envelope.stream(), Stream.of("data")).toList()), type, "");
    }

    /** Binds what a service sent, ignoring unknown fields so that a client outlives newer servers. */
    public <T> T read(Class<T> type) {
        return Binding.leniently(Arrays.copyOfRange(source, start, end), type);
    }

    /** The refusal that an {@code error} frame reports. */
    public Refusal toRefusal() {
        RawJson own = raw("error");
        if (own != null && ResponderError.CODE.equals(text("code"))) {
            Refusal error = Frames.trusted(own.bytes()).single().toRefusal();
            return new ResponderError(error.code(), error.detail());
        }
        return new Refusal(
                (int) integer("status", 400), get("code", String.class, ""), get("detail", String.class, ""));
    }

    @Override
    public String toString() {
        return new String(source, start, sizeBytes(), UTF_8);
    }

    private boolean repeatsValue(Frame other, int index) {
        Object value = fields.get(index).value();
        return value instanceof String
                ? value.equals(other.fields.get(index).value())
                : Arrays.equals(
                        source, startOf(index), endOf(index), other.source, other.startOf(index), other.endOf(index));
    }

    private byte[] without(List<String> names) {
        return written(writeWithout(names, ByteBuffer.allocate(sizeBytes())));
    }

    private ByteBuffer writeWithout(List<String> names, ByteBuffer object) {
        int fieldsAt = object.put((byte) '{').position();
        int previousEnd = start;
        for (int i = 0; i < fields.size(); i++) {
            if (!names.contains(fields.get(i).name())) {
                int nameStart = previousEnd;
                while (source[nameStart] != '"') {
                    nameStart++;
                }
                if (object.position() > fieldsAt) {
                    object.put((byte) ',');
                }
                object.put(source, nameStart, endOf(i) - nameStart);
            }
            previousEnd = endOf(i);
        }
        return object.put((byte) '}');
    }

    private static byte[] written(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.position()];
        buffer.get(0, bytes);
        return bytes;
    }

    private <T> T bind(String name, Class<T> type) {
        return Binding.strictly(requireNonNull(raw(name)).bytes(), type, name);
    }

    private @Nullable String text(int index) {
        if (!isGiven(index)) {
            return null;
        }
        if (fields.get(index).value() instanceof String text) {
            return text;
        }
        if (!isShortInteger(index)) {
            throw Binding.mustBe(fields.get(index).name(), String.class);
        }
        return Long.toString(integerAt(index));
    }

    private boolean isShortInteger(int index) {
        return fields.get(index).value() == JsonToken.VALUE_NUMBER_INT
                && endOf(index) - startOf(index) <= MAX_LONG_CHARS;
    }

    private long integerAt(int index) {
        return Long.parseLong(new String(source, startOf(index), endOf(index) - startOf(index), ISO_8859_1));
    }

    private boolean isGiven(int index) {
        return index != Fields.ABSENT && fields.get(index).value() != JsonToken.VALUE_NULL;
    }

    private int startOf(int index) {
        return bounds[2 * index];
    }

    private int endOf(int index) {
        return bounds[2 * index + 1];
    }
}
