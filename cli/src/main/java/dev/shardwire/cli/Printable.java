package dev.shardwire.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.RawJson;
import java.math.BigDecimal;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** Spells values for one line of output. */
final class Printable {
    private Printable() {}

    /** Escapes as JSON does, so that a line of JSON keeps its meaning. */
    static String text(String text) {
        StringBuilder safe = new StringBuilder(text.length());
        text.codePoints().forEach(point -> {
            if (Limits.isUnprintable(point) || reordersText(point)) {
                safe.append("\\u%04x".formatted(point));
            } else {
                safe.appendCodePoint(point);
            }
        });
        return safe.toString();
    }

    static String json(Object value) {
        return compact(Writer.MAPPER.writeValueAsString(value));
    }

    /** Only the spacing changes. It is never parsed, which could round a number. */
    static String data(RawJson data) {
        return compact(data.toString());
    }

    /** Without an exponent or a needless fraction. */
    static String number(double number) {
        return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }

    static String pairs(Map<String, String> pairs) {
        return new TreeMap<>(pairs)
                .entrySet().stream()
                        .map(pair -> pair.getKey() + "=" + pair.getValue())
                        .collect(joining(","));
    }

    private static String compact(String json) {
        StringBuilder line = new StringBuilder(json.length());
        boolean inString = false;
        boolean escaped = false;
        for (int i = 0; i < json.length(); i++) {
            char next = json.charAt(i);
            if (inString || next > ' ') {
                line.append(next);
            }
            inString ^= next == '"' && !escaped;
            escaped = next == '\\' && !escaped;
        }
        return line.toString();
    }

    /** The overrides and isolates of bidirectional text. */
    private static boolean reordersText(int point) {
        return (point >= 0x202A && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
    }

    /** A class of its own, so that only a command that prints JSON sets it up. */
    private static final class Writer extends ValueSerializer<Double> {
        static final JsonMapper MAPPER = JsonMapper.builder()
                .changeDefaultPropertyInclusion(inclusion -> inclusion.withValueInclusion(JsonInclude.Include.NON_NULL))
                .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
                .addModule(new SimpleModule()
                        .addSerializer(Double.class, new Writer())
                        .addSerializer(double.class, new Writer()))
                .build();

        @Override
        public void serialize(Double value, JsonGenerator generator, SerializationContext context) {
            generator.writeNumber(number(value));
        }
    }
}
