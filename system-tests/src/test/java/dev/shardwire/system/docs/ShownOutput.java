package dev.shardwire.system.docs;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MappingIterator;
import tools.jackson.databind.json.JsonMapper;

/**
 * Compares what a block printed with what its page shows, which stands for the end of the output. In shown text and
 * strings, {@code …} matches anything. A shown object may leave fields out.
 */
final class ShownOutput {
    /** These differ from run to run, so any value of the same type will do. */
    private static final Set<String> VARYING = Set.of("epoch", "revision", "cursor", "at", "expiresAt", "publishedAt");

    private static final JsonMapper JSON = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private ShownOutput() {}

    static boolean matches(Page.Block block, String printed) {
        return switch (block.outputLanguage()) {
            case "json" -> endsWith(values(printed), values(block.output()));
            case "text" -> textMatches("…" + block.output().strip(), printed.strip());
            default -> true;
        };
    }

    private static boolean endsWith(List<JsonNode> printed, List<JsonNode> shown) {
        int skipped = printed.size() - shown.size();
        return skipped >= 0
                && IntStream.range(0, shown.size()).allMatch(i -> valueMatches(shown.get(i), printed.get(skipped + i)));
    }

    private static boolean valueMatches(JsonNode shown, JsonNode actual) {
        if (shown.getNodeType() != actual.getNodeType()) {
            return false;
        }
        return switch (shown.getNodeType()) {
            case OBJECT ->
                shown.propertyStream()
                        .allMatch(field -> VARYING.contains(field.getKey())
                                ? field.getValue().getNodeType()
                                        == actual.path(field.getKey()).getNodeType()
                                : valueMatches(field.getValue(), actual.path(field.getKey())));
            case ARRAY ->
                shown.size() == actual.size()
                        && endsWith(
                                actual.valueStream().toList(),
                                shown.valueStream().toList());
            case STRING -> textMatches(shown.asString(), actual.asString());
            default -> shown.equals(actual);
        };
    }

    private static boolean textMatches(String shown, String actual) {
        return actual.matches("(?s)" + Pattern.quote(shown).replace("…", "\\E.*\\Q"));
    }

    private static List<JsonNode> values(String text) {
        try (MappingIterator<JsonNode> values = JSON.readerFor(JsonNode.class).readValues(JSON.createParser(text))) {
            return values.readAll();
        }
    }
}
