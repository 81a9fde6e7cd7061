package dev.shardwire.gateway.message.ace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.json.Json;
import tools.jackson.core.JsonParser;

/** Reading JSON while keeping hold of its exact text. */
final class JsonText {
    private JsonText() {}

    /** Reads the one value that starts at {@code from}. Its offsets count from there. */
    static JsonParser parser(byte[] json, int from) {
        return Json.MAPPER.createParser(json, from, json.length - from);
    }

    static int position(JsonParser parser) {
        parser.finishToken();
        return (int) parser.currentLocation().getByteOffset();
    }

    static int tokenStart(JsonParser parser) {
        return (int) parser.currentTokenLocation().getByteOffset();
    }

    /** For valid JSON only. */
    static int numberEnd(byte[] json, int from) {
        int at = from + 1;
        while (at < json.length && json[at] > ' ' && json[at] != ',' && json[at] != ']' && json[at] != '}') {
            at++;
        }
        return at;
    }

    /** Spelt as {@link AceReader} spells the same string, so that equal keys have equal text. */
    static byte[] quote(String text) {
        Bytes escaped = new Bytes(text.length() + 8);
        AceText.escape(text.getBytes(UTF_8), escaped);
        Bytes json = new Bytes(text.length() + 8);
        AceText.toJson(escaped.array, 0, escaped.size, json);
        return json.cut(0);
    }
}
