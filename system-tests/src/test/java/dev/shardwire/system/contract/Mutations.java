package dev.shardwire.system.contract;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.util.RawValue;

/** Spoils a good request: every odd value in every place, and then seeded mixtures and cuts. */
final class Mutations {
    /** Another one, given as {@code -Dcontract.seed}, tries other mixtures. */
    static final long SEED = Long.getLong("contract.seed", 1);

    static final String BEYOND_A_DOUBLE = "1e999999999";

    /** JSON texts. No number lies between 1 and 60, which as a {@code wait} would be a fair request to be slow. */
    static final List<String> VALUES = List.of(
            "null",
            "true",
            "0",
            "-1",
            "1e-320",
            "1e308",
            BEYOND_A_DOUBLE,
            "2147483648",
            "9223372036854775807",
            "-9223372036854775809",
            "\"\"",
            "\" \"",
            "\"/\"",
            "\"//..\"",
            "\".*.>\"",
            "\"NaN\"",
            "\"a:99999999999\"",
            "\"%s{0}%\"",
            "\"\\u0000\\n\"",
            "\"\\ud800\"",
            "\"e\\u0301\\ud83d\\ude00\"",
            "[]",
            "[null]",
            "[[\"\"],0]",
            "{}",
            "{\"\":null}",
            "{\"$table\":[[null]]}",
            "{\"$bytes\":\"!\"}");

    /** What only a URL can hold. */
    static final List<String> ENCODED = List.of("", "%ff", "%c3", "%00", "%2F", "..", "a,b,", "a;b", "-.-.-", "0:0");

    private static final int MIXTURES = 20;
    private static final int CUTS = 20;

    private final Random random;

    /** @param subject so that what one request is tried with does not depend on which others exist */
    Mutations(Object subject) {
        random = new Random(SEED ^ subject.toString().hashCode());
    }

    /** Trees that are still JSON. {@code fields} are tried also where the examples lack them. */
    List<JsonNode> trees(List<JsonNode> examples, Collection<String> fields) {
        List<JsonNode> mutants = new ArrayList<>();
        Set<JsonPointer> tried = new LinkedHashSet<>();
        for (JsonNode example : examples) {
            List<JsonPointer> places = places(example, fields);
            for (JsonPointer place : places) {
                if (tried.add(place)) {
                    VALUES.forEach(value -> mutants.add(with(example, place, value)));
                    mutants.add(without(example, place));
                }
            }
            for (int i = 0; i < MIXTURES; i++) {
                mutants.add(with(with(example, pick(places), pick(VALUES)), pick(places), pick(VALUES)));
            }
        }
        return mutants;
    }

    /** Bytes with a stretch cut out, doubled or overwritten. */
    List<byte[]> damaged(byte[] good) {
        return Stream.generate(() -> damage(good)).limit(CUTS).toList();
    }

    static List<JsonPointer> places(JsonNode example, Collection<String> fields) {
        Stream<JsonPointer> absent = example.isObject()
                ? fields.stream().map(field -> JsonPointer.empty().appendProperty(field))
                : Stream.empty();
        return Stream.concat(below(example, JsonPointer.empty()), absent)
                .distinct()
                .toList();
    }

    /** A copy with this JSON text in that place, if the place still exists. */
    static JsonNode with(JsonNode example, JsonPointer place, String value) {
        JsonNode copy = example.deepCopy();
        JsonNode raw = JsonNodeFactory.instance.rawValueNode(new RawValue(value));
        JsonNode parent = copy.at(place.head());
        if (parent instanceof ObjectNode object) {
            object.set(place.last().getMatchingProperty(), raw);
        } else if (parent instanceof ArrayNode array) {
            array.set(place.last().getMatchingIndex(), raw);
        }
        return copy;
    }

    static String show(Object input) {
        return input instanceof byte[] bytes ? new String(bytes, ISO_8859_1) : String.valueOf(input);
    }

    private static JsonNode without(JsonNode example, JsonPointer place) {
        JsonNode copy = example.deepCopy();
        JsonNode parent = copy.at(place.head());
        if (parent instanceof ObjectNode object) {
            object.remove(place.last().getMatchingProperty());
        } else if (parent instanceof ArrayNode array) {
            array.remove(place.last().getMatchingIndex());
        }
        return copy;
    }

    private static Stream<JsonPointer> below(JsonNode node, JsonPointer at) {
        Stream<String> children = node.isArray() && !node.isEmpty() ? Stream.of("0") : node.propertyNames().stream();
        return children.map(child -> JsonPointer.empty().appendProperty(child))
                .flatMap(child -> Stream.concat(Stream.of(at.append(child)), below(node.at(child), at.append(child))));
    }

    private byte[] damage(byte[] good) {
        int from = random.nextInt(good.length);
        int to = random.nextInt(from, good.length) + 1;
        String text = new String(good, ISO_8859_1);
        return switch (random.nextInt(4)) {
            case 0 -> Arrays.copyOf(good, from);
            case 1 -> (text.substring(0, from) + text.substring(to)).getBytes(ISO_8859_1);
            case 2 -> (text.substring(0, to) + text.substring(from)).getBytes(ISO_8859_1);
            default -> {
                byte[] changed = good.clone();
                changed[from] = (byte) random.nextInt(256);
                yield changed;
            }
        };
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
