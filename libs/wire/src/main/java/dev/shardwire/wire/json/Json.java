package dev.shardwire.wire.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.Arrays;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonFactoryBuilder;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.core.util.JsonRecyclerPools;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;

/** Writes JSON. {@link Frames} reads it. */
public final class Json {
    /** Far past any sensible nesting limit, so that the limit's own refusal comes first and can name the request. */
    static final int PARSER_MAX_DEPTH = 5_000;

    /** Leaves out null fields, unless a field says {@code @JsonInclude(ALWAYS)}. */
    public static final JsonMapper MAPPER = builder(JsonFactory.builder()).build();

    private static final byte[] DATA = ",\"data\":".getBytes(UTF_8);

    private Json() {}

    static JsonMapper.Builder builder(JsonFactoryBuilder factory) {
        return JsonMapper.builder(new ForgetfulFactory(factory
                        // The size of the whole text is the only limit on a payload's keys and numbers.
                        .streamReadConstraints(StreamReadConstraints.builder()
                                .maxNestingDepth(PARSER_MAX_DEPTH)
                                .maxNameLength(Integer.MAX_VALUE)
                                .maxNumberLength(Integer.MAX_VALUE)
                                .build())
                        .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
                        // The default is one queue of buffers, for which the event loops would contend with every
                        // frame.
                        .recyclerPool(JsonRecyclerPools.threadLocalPool())
                        .build()))
                .changeDefaultPropertyInclusion(inclusion -> inclusion.withValueInclusion(JsonInclude.Include.NON_NULL))
                .changeDefaultNullHandling(nulls -> JsonSetter.Value.forContentNulls(Nulls.FAIL))
                .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
                .enable(EnumFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
                .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);
    }

    public static byte[] bytes(Object value) {
        return MAPPER.writeValueAsBytes(value);
    }

    /** A record of a service's own as a value. {@link RawJson#of} is for users' values, and checks each number. */
    public static RawJson raw(Object value) {
        return RawJson.wellFormed(bytes(value));
    }

    /** The frame of this type with the fields of a record or map. */
    public static byte[] frame(String type, Object fields) {
        return merge(bytes(new Typed(type)), bytes(fields));
    }

    /** The object with a field {@code data} added. Data binding would turn the value into text and back. */
    public static byte[] withData(byte[] object, RawJson data) {
        return closed(
                Arrays.copyOf(object, object.length - 1), DATA, data.checked().bytes());
    }

    /** One object with the fields of two compactly written ones; the first is not empty. */
    public static byte[] merge(byte[] first, byte[] second) {
        if (second.length == 2) {
            return first;
        }
        byte[] merged = Arrays.copyOf(first, first.length + second.length - 1);
        merged[first.length - 1] = ',';
        System.arraycopy(second, 1, merged, first.length, second.length - 1);
        return merged;
    }

    /** The parts of an object that is written too often for data binding, and its closing brace. */
    public static byte[] closed(byte[]... parts) {
        int length = 0;
        for (byte[] part : parts) {
            length += part.length;
        }
        byte[] joined = new byte[length + 1];
        int at = 0;
        for (byte[] part : parts) {
            System.arraycopy(part, 0, joined, at, part.length);
            at += part.length;
        }
        joined[at] = '}';
        return joined;
    }

    private record Typed(String type) {}
}
