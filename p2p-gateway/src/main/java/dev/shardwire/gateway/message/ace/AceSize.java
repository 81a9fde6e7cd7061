package dev.shardwire.gateway.message.ace;

import static java.nio.charset.StandardCharsets.US_ASCII;

/**
 * Counts the bytes that {@link AceWriter} would write for valid JSON, at a fraction of the cost of writing them. It
 * gives up on what only writing can settle (a null, a tag, an escape in hex, a number that Lua rounds), on what may be
 * refused, and on line breaks.
 */
final class AceSize {
    private static final int CODE = 2;
    private static final int EMPTY_ARRAY_NOTE = "json-array{}".length();

    private final byte[] json;
    private final int maxDepth;
    private int at;
    private int size;

    private AceSize(byte[] json, int maxDepth) {
        this.json = json;
        this.maxDepth = maxDepth;
    }

    /** Without the message's header and end. */
    static int of(byte[] json, int maxDepth) {
        AceSize counter = new AceSize(json, maxDepth);
        return counter.value(0) ? counter.size : AceSerializer.UNKNOWN_SIZE;
    }

    static int ofIndex(int index) {
        int size = CODE + 1;
        for (int left = index; left >= 10; left /= 10) {
            size++;
        }
        return size;
    }

    private boolean value(int depth) {
        size += CODE;
        byte first = peek();
        if (first == '"') {
            return text();
        }
        if (first == '{' || first == '[') {
            at++;
            size += CODE;
            return depth < maxDepth && (first == '{' ? object(depth + 1) : array(depth + 1));
        }
        if (first == 't' || first == 'f') {
            at += first == 't' ? "true".length() : "false".length();
            return true;
        }
        return first >= '-' && first <= '9' && number();
    }

    private boolean object(int depth) {
        if (peek() == '}') {
            at++;
            return true;
        }
        if (json[at + 1] == '$') {
            return false;
        }
        do {
            size += CODE;
            if (peek() != '"' || !text() || take() != ':' || !value(depth)) {
                return false;
            }
        } while (take() == ',');
        return json[at - 1] == '}';
    }

    private boolean array(int depth) {
        if (peek() == ']') {
            at++;
            size += EMPTY_ARRAY_NOTE;
            return true;
        }
        int length = 0;
        do {
            size += ofIndex(++length);
            if (!value(depth)) {
                return false;
            }
        } while (take() == ',');
        return json[at - 1] == ']';
    }

    private boolean text() {
        int from = at + 1;
        int end = from;
        int added = 0;
        while (true) {
            long word = Words.at(json, end, '"');
            long stops = Words.equalTo(word, '"') | Words.equalTo(word, '\\');
            long escaped = AceText.needingEscape(word);
            if (stops == 0) {
                added += Words.count(escaped);
                end += Long.BYTES;
                continue;
            }
            added += Words.count(Words.before(escaped, stops));
            end += Words.first(stops);
            if (json[end] == '"') {
                at = end + 1;
                size += end - from + added;
                return true;
            }
            byte code = json[end + 1];
            if (code == 'u') {
                return false;
            }
            // A letter stands for a control byte, which takes two bytes here too. The others stand for themselves.
            added -= code >= 'a' ? 0 : 1;
            end += 2;
        }
    }

    private boolean number() {
        int from = at;
        at = JsonText.numberEnd(json, from);
        if (LuaNumbers.isPlain(json, from, at)) {
            size += at - from;
            return true;
        }
        Bytes written = new Bytes(32);
        boolean exact = LuaNumbers.write(new String(json, from, at - from, US_ASCII), written);
        size += written.size - CODE;
        return exact;
    }

    private byte peek() {
        while (json[at] == ' ') {
            at++;
        }
        return json[at];
    }

    private byte take() {
        byte next = peek();
        at++;
        return next;
    }
}
