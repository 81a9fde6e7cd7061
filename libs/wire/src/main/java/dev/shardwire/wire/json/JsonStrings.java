package dev.shardwire.wire.json;

import tools.jackson.core.io.JsonStringEncoder;

/** For the few fields that are written with every message, where data binding would cost more than the delivery. */
public final class JsonStrings {
    private JsonStrings() {}

    public static String quote(String text) {
        return '"' + escape(text) + '"';
    }

    /** What goes between the quotes. That is mostly the text itself, which then costs no copy. */
    public static String escape(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c < ' ' || c == '"' || c == '\\') {
                StringBuilder escaped = new StringBuilder();
                JsonStringEncoder.getInstance().quoteAsString(text, escaped);
                return escaped.toString();
            }
        }
        return text;
    }
}
