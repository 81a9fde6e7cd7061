package dev.shardwire.gateway.message.ace;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * The members of one JSON array or object that Lua cannot hold exactly, such as {@code null} or a 64-bit integer.
 * It is written after the table's {@code ^t}, where Lua readers ignore text: {@code json-array} or
 * {@code json-object}, then a JSON object of those members. An array's are named by their Lua index.
 */
record Note(boolean array, Map<String, byte[]> members) {
    private static final byte[] ARRAY = "json-array".getBytes(US_ASCII);
    private static final byte[] OBJECT = "json-object".getBytes(US_ASCII);

    Note(boolean array) {
        this(array, new LinkedHashMap<>());
    }

    void write(Bytes out) {
        Bytes json = new Bytes(64);
        json.add('{');
        members.forEach((name, value) -> {
            if (json.size > 1) {
                json.add(',');
            }
            json.add(JsonText.quote(name));
            json.add(':');
            json.add(value);
        });
        json.add('}');
        out.add(array ? ARRAY : OBJECT);
        AceText.escape(json.cut(0), out);
    }

    /** Null for any text that is not a well-formed note: other writers may put there what they like. */
    static @Nullable Note read(byte[] in, int from, int to, int maxDepth) {
        boolean array = startsWith(in, from, to, ARRAY);
        if (!array && !startsWith(in, from, to, OBJECT)) {
            return null;
        }
        byte[] json = AceText.unescape(in, from + (array ? ARRAY : OBJECT).length, to);
        // Any other opening could make the parser take the bytes for UTF-16.
        if (json.length < 2 || json[0] != '{' || json[1] == 0 || !AceText.isUtf8(json)) {
            return null;
        }
        Note note = new Note(array);
        try (JsonParser parser = JsonText.parser(json, 0)) {
            parser.nextToken();
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                parser.nextToken();
                int start = JsonText.tokenStart(parser);
                skipValue(parser, maxDepth);
                note.members.put(name, onOneLine(Arrays.copyOfRange(json, start, JsonText.position(parser))));
            }
            return parser.nextToken() == null ? note : null;
        } catch (JacksonException notJson) {
            return null;
        }
    }

    private static void skipValue(JsonParser parser, int maxDepth) {
        int depth = 0;
        for (JsonToken token = parser.currentToken(); ; token = parser.nextToken()) {
            depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
            AceSerializer.checkDepth(depth, maxDepth);
            if (depth == 0) {
                return;
            }
        }
    }

    /** A line break would end an event of an event stream. In valid JSON it can only be white space. */
    private static byte[] onOneLine(byte[] json) {
        for (int i = 0; i < json.length; i++) {
            if (json[i] == '\n' || json[i] == '\r') {
                json[i] = ' ';
            }
        }
        return json;
    }

    private static boolean startsWith(byte[] in, int from, int to, byte[] mark) {
        return to - from >= mark.length && Arrays.equals(in, from, from + mark.length, mark, 0, mark.length);
    }
}
