package dev.shardwire.wire.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonSerialize;

/**
 * One JSON value as the bytes it was sent as, so {@code 1.10} stays {@code 1.10}. As a field of a record that a {@link
 * Frame} binds, JSON's {@code null} is {@link #NULL} and an absent field is Java's null. Nobody changes the array.
 */
@JsonSerialize(using = RawJson.Writer.class)
@JsonDeserialize(using = RawJson.Slicer.class)
public final class RawJson {
    public static final RawJson NULL = wellFormed("null".getBytes(UTF_8));

    private final byte[] bytes;

    /** What the parser or the writer has made needs no second pass. Threads that race only check twice. */
    private boolean isWellFormed;

    /** Takes bytes that should be one JSON value in UTF-8. They are {@link #checked} when they are first sent. */
    public RawJson(byte[] bytes) {
        this(bytes, false);
    }

    private RawJson(byte[] bytes, boolean isWellFormed) {
        this.bytes = bytes;
        this.isWellFormed = isWellFormed;
    }

    /** Takes JSON text, and refuses text that is not exactly one value. */
    public static RawJson parse(String json) {
        if (!UTF_8.newEncoder().canEncode(json)) {
            throw Frames.malformed("The text holds half of a surrogate pair, which UTF-8 cannot carry. Escape it.");
        }
        return wellFormed(Frames.value(json.strip().getBytes(UTF_8)));
    }

    /**
     * Writes a {@code byte[]} as <code>{"$bytes":"…"}</code>, which {@link #as} and the other clients read as bytes.
     * Refuses NaN and the infinities as {@code bad-json}.
     */
    public static RawJson of(Object value) {
        return wellFormed(Values.write(value));
    }

    static RawJson wellFormed(byte[] bytes) {
        return new RawJson(bytes, true);
    }

    public byte[] bytes() {
        return bytes;
    }

    /**
     * Refuses, as {@code bad-json}, bytes that would spoil any text that they were put in.
     *
     * @return the value, without any byte order mark before it
     */
    public RawJson checked() {
        if (isWellFormed) {
            return this;
        }
        byte[] value = Frames.value(bytes);
        isWellFormed = value.length == bytes.length;
        return wellFormed(value);
    }

    public <T> T as(Class<T> type) {
        return Values.MAPPER.readerFor(type).withAttribute(RawJson.class, bytes).readValue(bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RawJson raw && Arrays.equals(bytes, raw.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
        return new String(bytes, UTF_8);
    }

    static final class Writer extends ValueSerializer<RawJson> {
        @Override
        public void serialize(RawJson value, JsonGenerator generator, SerializationContext context) {
            generator.writeRawValue(value.checked().toString());
        }
    }

    /** Finds the text being read under the context attribute {@code RawJson.class}. */
    static final class Slicer extends ValueDeserializer<RawJson> {
        @Override
        public RawJson deserialize(JsonParser parser, DeserializationContext context) {
            int start = Frames.tokenStart(parser);
            parser.skipChildren().finishToken();
            byte[] source = (byte[]) context.getAttribute(RawJson.class);
            return wellFormed(Arrays.copyOfRange(source, start, Frames.position(parser)));
        }

        @Override
        public Object getNullValue(DeserializationContext context) {
            return NULL;
        }

        @Override
        public @Nullable Object getAbsentValue(DeserializationContext context) {
            return null;
        }
    }
}
