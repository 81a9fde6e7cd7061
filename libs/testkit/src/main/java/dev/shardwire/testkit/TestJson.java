package dev.shardwire.testkit;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** JSON for tests, independent of the services' own reader. */
public final class TestJson {
    private TestJson() {}

    public static JsonNode parse(String text) {
        return JsonMapper.shared().readTree(text);
    }

    /** A String is taken as JSON already and left alone, valid or not. Anything else is serialized. */
    public static String text(Object value) {
        return value instanceof String text ? text : JsonMapper.shared().writeValueAsString(value);
    }
}
