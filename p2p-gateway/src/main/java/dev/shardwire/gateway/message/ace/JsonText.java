package dev.shardwire.gateway.message.ace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.json.Json;
import java.util.Arrays;
import tools.jackson.core.JsonParser;

/** Streaming over JSON while keeping hold of its exact text. */
final class JsonText {
    private JsonText() {}

    static JsonParser parser(byte[] json) {
        return Json.MAPPER.createParser(json);
    }

    static int tokenStart(JsonParser parser) {
        return (int) parser.currentTokenLocation().getByteOffset();
    }

    /** The text from {@code start} through the current token. */
    static byte[] since(int start, JsonParser parser, byte[] json) {
        parser.finishToken();
        return Arrays.copyOfRange(json, start, (int) parser.currentLocation().getByteOffset());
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
