package dev.shardwire.gateway.message.ace;

import java.util.Base64;
import java.util.HexFormat;

/** Lua strings: AceSerializer's escapes on one side, JSON's on the other. */
final class AceText {
    /** For each ASCII byte, what follows the tilde that stands for it, or 0 if it stands for itself. */
    private static final byte[] ESCAPES = new byte[128];

    private static final int REPLACEMENT_CHARACTER = 0xFFFD;

    static {
        for (int b = 0; b <= ' '; b++) {
            ESCAPES[b] = (byte) (b + 64);
        }
        ESCAPES[30] = 'z'; // 30 + 64 would be the caret
        ESCAPES[127] = '{';
        ESCAPES['~'] = '|';
        ESCAPES['^'] = '}';
    }

    private AceText() {}

    static void escape(byte[] text, Bytes out) {
        byte[] bytes = out.reserve(text.length * 2);
        int at = out.size;
        for (byte b : text) {
            if (b >= 0 && ESCAPES[b] != 0) {
                bytes[at++] = '~';
                bytes[at++] = ESCAPES[b];
            } else {
                bytes[at++] = b;
            }
        }
        out.size = at;
    }

    /** Encodes and escapes in one pass. Returns false if half a surrogate pair, which UTF-8 lacks, was replaced. */
    static boolean escape(char[] text, int from, int to, Bytes out) {
        byte[] bytes = out.reserve((to - from) * 3);
        int at = out.size;
        boolean exact = true;
        for (int i = from; i < to; i++) {
            int c = text[i];
            if (c < 0x80) {
                if (ESCAPES[c] != 0) {
                    bytes[at++] = '~';
                    c = ESCAPES[c];
                }
                bytes[at++] = (byte) c;
                continue;
            }
            if (Character.isSurrogate((char) c)) {
                c = Character.codePointAt(text, i, to);
                if (Character.isSupplementaryCodePoint(c)) {
                    i++;
                } else {
                    c = REPLACEMENT_CHARACTER;
                    exact = false;
                }
            }
            int continuations = c < 0x800 ? 1 : c < 0x10000 ? 2 : 3;
            bytes[at++] = (byte) ((0xFF80 >> continuations) | (c >> (6 * continuations)));
            while (continuations-- > 0) {
                bytes[at++] = (byte) (0x80 | ((c >> (6 * continuations)) & 0x3F));
            }
        }
        out.size = at;
        return exact;
    }

    static byte[] unescape(byte[] in, int from, int to) {
        Bytes out = new Bytes(to - from);
        for (int i = from; i < to; i++) {
            out.array[out.size++] = in[i] == '~' && i + 1 < to ? unescaped(in[++i]) : in[i];
        }
        return out.cut(0);
    }

    /** Writes a JSON string, or returns false having written {@code {"$bytes":…}} because the text is not UTF-8. */
    static boolean toJson(byte[] in, int from, int to, Bytes out) {
        // At worst the two bytes of an escape become the six of a JSON one.
        byte[] bytes = out.reserve((to - from) * 3 + 2);
        int start = out.size;
        int at = start;
        bytes[at++] = '"';
        for (int i = from; i < to; i++) {
            byte b = in[i];
            if (b < 0) {
                int length = characterLength(in, i, to);
                if (length == 0) {
                    out.size = start;
                    out.add("{\"$bytes\":\"");
                    out.add(Base64.getEncoder().encode(unescape(in, from, to)));
                    out.add("\"}");
                    return false;
                }
                while (--length > 0) {
                    bytes[at++] = in[i++];
                }
                b = in[i];
            } else if (b == '~' && i + 1 < to) {
                b = unescaped(in[++i]);
                if (b < ' ') {
                    out.size = at;
                    out.add(jsonEscape(b));
                    at = out.size;
                    continue;
                }
            }
            if (b == '"' || b == '\\') {
                bytes[at++] = '\\';
            }
            bytes[at++] = b;
        }
        bytes[at++] = '"';
        out.size = at;
        return true;
    }

    static boolean isUtf8(byte[] text) {
        int length = 1;
        for (int i = 0; i < text.length && length > 0; i += length) {
            length = text[i] >= 0 ? 1 : characterLength(text, i, text.length);
        }
        return length > 0;
    }

    private static String jsonEscape(byte control) {
        return switch (control) {
            case '\n' -> "\\n";
            case '\r' -> "\\r";
            case '\t' -> "\\t";
            default -> "\\u00" + HexFormat.of().toHexDigits(control);
        };
    }

    private static byte unescaped(byte code) {
        return switch (code) {
            case 'z' -> 30;
            case '{' -> 127;
            case '|' -> '~';
            case '}' -> '^';
            default -> {
                if (code < 64 || code == '~') {
                    throw AceSerializer.malformed("a string holds an unknown escape");
                }
                yield (byte) (code - 64);
            }
        };
    }

    /** The length of the multi-byte character at {@code at}, or 0 if it is cut short, overlong or no character. */
    private static int characterLength(byte[] in, int at, int to) {
        int lead = in[at] & 0xFF;
        int length = lead < 0xC2 || lead > 0xF4 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
        if (length == 0 || at + length > to) {
            return 0;
        }
        int second = in[at + 1] & 0xFF;
        int lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
        int highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
        for (int i = 2; i < length; i++) {
            if ((in[at + i] & 0xC0) != 0x80) {
                return 0;
            }
        }
        return second >= lowest && second <= highest ? length : 0;
    }
}
