package dev.shardwire.gateway.message.ace;

import java.math.BigDecimal;
import java.util.Base64;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Writes an object that opens with {@code $table}, {@code $bytes} or {@code $number}. Only the whole object shows
 * whether it is a tag, so these rare values are read as a tree. One that is no valid tag is an ordinary table.
 */
final class TaggedWriter {
    private static final JsonMapper TREES = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();
    private static final JsonMapper DOUBLES = new JsonMapper();
    private static final BigDecimal LARGEST_EXACT_INTEGER = BigDecimal.valueOf(1L << 53);
    private static final Map<String, Double> NUMBERS =
            Map.of("inf", Double.POSITIVE_INFINITY, "-inf", Double.NEGATIVE_INFINITY, "nan", Double.NaN);

    private final AceSerializer limits;
    private final Bytes out;

    TaggedWriter(AceSerializer limits, Bytes out) {
        this.limits = limits;
        this.out = out;
    }

    static boolean isTag(String name) {
        return name.startsWith("$") && (name.equals("$table") || name.equals("$bytes") || name.equals("$number"));
    }

    /** Returns whether a reader gets the same JSON back. {@code {"$bytes":"aGk="}}, for one, is read as "hi". */
    boolean write(byte[] json, int depth) {
        int start = out.size;
        value(DOUBLES.readTree(json), depth);
        Bytes alone = new Bytes(out.size - start + 4);
        alone.add("^1");
        alone.add(out.array, start, out.size);
        alone.add("^^");
        byte[] returned = new AceReader(limits, alone.cut(0)).single();
        try {
            return TREES.readTree(json).equals(TaggedWriter::compare, TREES.readTree(returned));
        } catch (NumberFormatException exponentBeyondAnInt) {
            return false;
        }
    }

    private static int compare(JsonNode sent, JsonNode returned) {
        if (!sent.isNumber() || !returned.isNumber()) {
            return sent.equals(returned) ? 0 : 1;
        }
        BigDecimal number = sent.decimalValue();
        boolean longInteger = sent.isIntegralNumber() && number.abs().compareTo(LARGEST_EXACT_INTEGER) > 0;
        return longInteger ? 1 : number.compareTo(returned.decimalValue());
    }

    private void value(JsonNode node, int depth) {
        limits.checkSize(out.size);
        byte[] bytes = bytesOf(node);
        Double special = specialNumberOf(node);
        if (bytes != null) {
            out.add("^S");
            AceText.escape(bytes, out);
        } else if (special != null) {
            LuaNumbers.write(special, out);
        } else if (node.isNumber()) {
            LuaNumbers.write(node.numberValue().doubleValue(), out);
        } else if (node.isBoolean()) {
            out.add(node.booleanValue() ? "^B" : "^b");
        } else if (node.isString()) {
            out.add("^S");
            AceText.escape(node.stringValue(), out);
        } else {
            table(node, depth);
        }
    }

    private void table(JsonNode node, int depth) {
        AceSerializer.checkDepth(depth, limits.maxDepth());
        out.add("^T");
        if (node.isArray()) {
            for (int i = 0; i < node.size(); i++) {
                entry(DOUBLES.getNodeFactory().numberNode(i + 1), node.get(i), depth);
            }
        } else if (isPairs(tag(node, "$table"))) {
            node.get("$table").forEach(pair -> entry(pair.get(0), pair.get(1), depth));
        } else {
            node.forEachEntry((name, value) -> entry(DOUBLES.getNodeFactory().stringNode(name), value, depth));
        }
        out.add("^t");
    }

    private void entry(JsonNode key, JsonNode value, int depth) {
        if (!value.isNull()) {
            value(key, depth + 1);
            value(value, depth + 1);
        }
    }

    private static JsonNode tag(JsonNode node, String name) {
        return node.size() == 1 ? node.path(name) : DOUBLES.missingNode();
    }

    private static boolean isPairs(JsonNode pairs) {
        return pairs.isArray()
                && pairs.valueStream().allMatch(pair -> pair.isArray() && pair.size() == 2 && isKey(pair.get(0)));
    }

    private static boolean isKey(JsonNode key) {
        Double special = specialNumberOf(key);
        return !key.isNull() && (special == null || !special.isNaN());
    }

    private static @Nullable Double specialNumberOf(JsonNode node) {
        JsonNode name = tag(node, "$number");
        return name.isString() ? NUMBERS.get(name.stringValue()) : null;
    }

    private static byte @Nullable [] bytesOf(JsonNode node) {
        JsonNode base64 = tag(node, "$bytes");
        try {
            return base64.isString() ? Base64.getDecoder().decode(base64.stringValue()) : null;
        } catch (IllegalArgumentException notBase64) {
            return null;
        }
    }
}
