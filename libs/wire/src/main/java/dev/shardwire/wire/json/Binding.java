package dev.shardwire.wire.json;

import static java.util.stream.Collectors.joining;

import dev.shardwire.wire.Refusal;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.exc.InputCoercionException;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.exc.InvalidNullException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;

/** Binds JSON to records, and words what does not fit for the person who sent it. */
public final class Binding {
    private static final Readers LENIENT = new Readers(Json.MAPPER.reader());
    private static final Readers STRICT =
            new Readers(Json.MAPPER.reader().with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES));

    /** Making a type's reader costs more than reading a small frame. */
    private static final class Readers extends ClassValue<ObjectReader> {
        private final ObjectReader untyped;

        Readers(ObjectReader untyped) {
            this.untyped = untyped;
        }

        @Override
        protected ObjectReader computeValue(Class<?> type) {
            return untyped.forType(type);
        }
    }

    private Binding() {}

    /** The refusal of a field or parameter that does not have the type it should. */
    public static Refusal mustBe(String field, @Nullable Class<?> type) {
        return Refusal.badRequest(Refusal.quote(field) + " must be " + describe(type) + ".");
    }

    static <T> T leniently(byte[] json, Class<T> type) {
        return read(LENIENT, json, type);
    }

    /** @param field where this value stands in the request; empty for the request itself */
    static <T> T strictly(byte[] json, Class<T> type, String field) {
        T value;
        try {
            value = read(STRICT, json, type);
        } catch (JacksonException e) {
            throw explain(e, pathOf(field, e));
        }
        // Jackson reads an empty string as a null number.
        if (value == null) {
            throw mustBe(field, type);
        }
        return value;
    }

    private static <T> T read(Readers readers, byte[] json, Class<T> type) {
        ObjectReader reader = readers.get(type);
        try (JsonParser parser = new WholeNumbers(reader.createParser(json))) {
            return reader.withAttribute(RawJson.class, json).readValue(parser);
        }
    }

    private static Refusal explain(JacksonException e, String path) {
        if (e.getCause() instanceof Refusal refusal) {
            return refusal;
        }
        if (e instanceof UnrecognizedPropertyException unknown) {
            Collection<Object> known = unknown.getKnownPropertyIds();
            return Refusal.unknownField(
                    path,
                    known == null
                            ? List.of()
                            : known.stream().map(String::valueOf).sorted().toList());
        }
        if (e instanceof InvalidNullException) {
            return Refusal.badRequest(Refusal.quote(path) + " must not be null. Give a value or leave it out.");
        }
        if (e instanceof InputCoercionException) {
            return Refusal.badRequest(Refusal.quote(path) + " is out of range. Use a smaller number.");
        }
        if (e instanceof MismatchedInputException mismatch) {
            return mustBe(path, mismatch.getTargetType());
        }
        return Refusal.badRequest(Refusal.quote(path) + " has a value that it does not take.");
    }

    private static String pathOf(String field, JacksonException e) {
        StringBuilder path = new StringBuilder(field);
        for (JacksonException.Reference step : e.getPath()) {
            if (step.getPropertyName() != null) {
                path.append(path.isEmpty() ? "" : ".").append(step.getPropertyName());
            } else if (step.getIndex() >= 0) {
                path.append('[').append(step.getIndex()).append(']');
            }
        }
        return path.toString();
    }

    private static String describe(@Nullable Class<?> type) {
        if (type == null) {
            return "of another type";
        }
        if (type.isEnum()) {
            return Arrays.stream(type.getEnumConstants())
                    .map(Json.MAPPER::writeValueAsString)
                    .collect(joining(", ", "one of ", ""));
        }
        if (type.isArray() || Collection.class.isAssignableFrom(type)) {
            return "an array, […]";
        }
        if (type.isRecord() || Map.class.isAssignableFrom(type)) {
            return "an object, {…}";
        }
        if (type == boolean.class || type == Boolean.class) {
            return "true or false";
        }
        if (type == int.class || type == long.class || type == Integer.class || type == Long.class) {
            return "a whole number, such as 30";
        }
        return type.isPrimitive() || Number.class.isAssignableFrom(type) ? "a number, such as 2.5" : "a string";
    }

    /** Takes 600.0 for 600, as Lua and Python write it, and refuses 600.5, which Jackson would cut short. */
    private static final class WholeNumbers extends JsonParserDelegate {
        WholeNumbers(JsonParser parser) {
            super(parser);
        }

        @Override
        public int getValueAsInt() {
            requireWhole();
            return getIntValue();
        }

        @Override
        public long getValueAsLong() {
            requireWhole();
            return getLongValue();
        }

        private void requireWhole() {
            if (getDoubleValue() % 1 != 0) {
                throw MismatchedInputException.from(this, Long.class, "a fraction");
            }
        }
    }
}
