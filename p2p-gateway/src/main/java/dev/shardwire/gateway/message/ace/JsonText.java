package dev.shardwire.gateway.message.ace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.json.Json;
import java.util.Arrays;
import java.util.HexFormat;
import tools.jackson.core.JsonParser;

/** Reading JSON while keeping hold of its exact text. Only {@link #parser} copes with text that is not valid. */
final class JsonText {
    private static final int HEX_ESCAPE_BYTES = 6;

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

    static int numberEnd(byte[] json, int from) {
        int at = from + 1;
        while (at < json.length && json[at] > ' ' && json[at] != ',' && json[at] != ']' && json[at] != '}') {
            at++;
        }
        return at;
    }

    static int objectEnd(byte[] json, int from) {
        int at = from;
        int depth = 0;
        boolean quoted = false;
        do {
            byte b = json[at++];
            if (b == '\\') {
                at++;
            } else if (b == '"') {
                quoted = !quoted;
            } else if (!quoted) {
                depth += b == '{' ? 1 : b == '}' ? -1 : 0;
            }
        } while (depth > 0);
        return at;
    }

    /** What the escape at this backslash stands for. Two that make a surrogate pair count as one. */
    static int escapedAt(byte[] json, int at) {
        return switch (json[at + 1]) {
            case 'b' -> '\b';
            case 'f' -> '\f';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'u' -> {
                char high = hexAt(json, at);
                int next = at + HEX_ESCAPE_BYTES;
                char low = json[next] == '\\' && json[next + 1] == 'u' ? hexAt(json, next) : 0;
                yield Character.isSurrogatePair(high, low) ? Character.toCodePoint(high, low) : high;
            }
            default -> json[at + 1];
        };
    }

    static int escapeLength(byte[] json, int at, int character) {
        return json[at + 1] == 'u' ? HEX_ESCAPE_BYTES * Character.charCount(character) : 2;
    }

    private static char hexAt(byte[] json, int escape) {
        int value = 0;
        for (int i = 2; i < HEX_ESCAPE_BYTES; i++) {
            value = (value << 4) | HexFormat.fromHexDigit(json[escape + i]);
        }
        return (char) value;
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
