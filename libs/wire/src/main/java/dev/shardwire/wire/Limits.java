package dev.shardwire.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.text.Normalizer;
import org.jspecify.annotations.Nullable;

/**
 * The bounds on what a caller may send.
 *
 * @param maxMessageBytes of a request body, frame or message
 * @param maxNesting of a value: {@code []} nests 1 deep, a scalar 0
 * @param maxNameBytes of a name, id or prefix, in UTF-8
 */
public record Limits(int maxMessageBytes, int maxNesting, int maxNameBytes) {
    public static final Limits DEFAULT = new Limits(1 << 20, 100, 128);

    /** Checks a name, id or prefix, and returns it in NFC, the form in which names are compared. */
    public String name(String field, @Nullable String text) {
        if (text == null) {
            throw Refusal.missing(field);
        }
        if (isPlainAscii(text)) {
            return text;
        }
        // NFC shrinks no text to under a quarter, and normalising a huge run of accents takes quadratic time.
        String name = text.length() > 4 * maxNameBytes ? text : Normalizer.normalize(text, Normalizer.Form.NFC);
        int bytes = name.getBytes(UTF_8).length;
        if (bytes == 0 || bytes > maxNameBytes) {
            throw Refusal.badRequest(
                    "'%s' must be 1 to %d bytes of UTF-8, not %d.".formatted(field, maxNameBytes, bytes));
        }
        if (name.codePoints().anyMatch(Limits::isUnprintable)) {
            throw Refusal.badRequest(
                    "'%s' holds an unprintable character: %s. Remove it.".formatted(field, Refusal.quote(name)));
        }
        if (Character.isSpaceChar(name.charAt(0)) || Character.isSpaceChar(name.charAt(name.length() - 1))) {
            throw Refusal.badRequest(
                    "'%s' starts or ends with a space: %s. Remove it.".formatted(field, Refusal.quote(name)));
        }
        return name;
    }

    public Refusal tooLarge(String what) {
        return Refusal.tooLarge(
                "%s is over the limit of %d bytes. Send less at a time.".formatted(what, maxMessageBytes));
    }

    public Refusal tooDeep(String field) {
        return Refusal.tooDeep(
                "%s nests deeper than the limit of %d. Flatten it.".formatted(Refusal.quote(field), maxNesting));
    }

    private boolean isPlainAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) <= ' ' || text.charAt(i) > '~') {
                return false;
            }
        }
        return !text.isEmpty() && text.length() <= maxNameBytes;
    }

    /** Joiners pass, as some scripts need them. A BOM, zero-width space or U+FFFD is a slip of pasting or encoding. */
    public static boolean isUnprintable(int codePoint) {
        return switch (Character.getType(codePoint)) {
            case Character.CONTROL, Character.SURROGATE, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR ->
                true;
            default -> codePoint == 0xFEFF || codePoint == 0x200B || codePoint == 0xFFFD;
        };
    }
}
