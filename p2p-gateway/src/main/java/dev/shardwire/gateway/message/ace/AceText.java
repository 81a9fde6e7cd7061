package dev.shardwire.gateway.message.ace;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Lua strings: AceSerializer's escapes on one side, JSON's on the other. */
final class AceText {
    /** Each byte is written as 0 or 1 tildes, and then its spelling. */
    private static final byte[] TILDES = new byte[256];

    private static final byte[] SPELLINGS = new byte[256];
    private static final Pattern HALF_A_PAIR = Pattern.compile("\\p{Cs}");

    static {
        for (int b = 0; b < 256; b++) {
            int spelling = switch (b) {
                case 30 -> 'z'; // 30 + 64 would be the caret
                case 127 -> '{';
                case '~' -> '|';
                case '^' -> '}';
                default -> b <= ' ' ? b + 64 : b;
            };
            SPELLINGS[b] = (byte) spelling;
            TILDES[b] = (byte) (spelling == b ? 0 : 1);
        }
    }

    private AceText() {}

    static void escape(byte[] text, Bytes out) {
        escape(text, 0, text.length, out);
    }

    static void escape(byte[] text, int from, int to, Bytes out) {
        byte[] bytes = out.reserve((to - from) * 2);
        int at = out.size;
        // Without a branch, since no processor can predict where the spaces of a text fall.
        for (int i = from; i < to; i++) {
            int b = text[i] & 0xFF;
            bytes[at] = '~';
            at += TILDES[b];
            bytes[at++] = SPELLINGS[b];
        }
        out.size = at;
    }

    /** Returns false if half a surrogate pair, which UTF-8 lacks, was replaced. */
    static boolean escape(String text, Bytes out) {
        byte[] encoded = text.getBytes(UTF_8);
        boolean exact = new String(encoded, UTF_8).equals(text);
        escape(exact ? encoded : HALF_A_PAIR.matcher(text).replaceAll("\uFFFD").getBytes(UTF_8), out);
        return exact;
    }

    static int nextQuoteOrBackslash(byte[] json, int from) {
        int at = from;
        long stops;
        do {
            long word = Words.at(json, at, '"');
            stops = Words.equalTo(word, '"') | Words.equalTo(word, '\\');
            at += Words.first(stops);
        } while (stops == 0);
        return at;
    }

    /** Marks the bytes of a {@linkplain Words word} that take a tilde. */
    static long needingEscape(long word) {
        return Words.below(word, ' ' + 1) | Words.equalTo(word, '^') | Words.atLeast(word, '~');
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
