package dev.shardwire.server.web.request;

import dev.shardwire.wire.Refusal;
import java.text.Normalizer;
import java.util.Locale;

/** A listing's {@code find}: a part of a name, as people type it. */
public record Search(String text) {
    private static final int MAX_CHARS = 1_024;

    public static Search of(String typed) {
        if (typed.length() > MAX_CHARS) {
            throw Refusal.badRequest("'find' may have " + MAX_CHARS + " characters. Shorten it.");
        }
        return new Search(folded(Normalizer.normalize(typed.strip(), Normalizer.Form.NFC)));
    }

    public boolean isEmpty() {
        return text.isEmpty();
    }

    /** @param name in NFC */
    public boolean matches(String name) {
        return isEmpty() || folded(name).contains(text);
    }

    /** Upper case, because the lower case of a Greek sigma depends on whether it ends the text. */
    private static String folded(String text) {
        return text.toUpperCase(Locale.ROOT);
    }
}
