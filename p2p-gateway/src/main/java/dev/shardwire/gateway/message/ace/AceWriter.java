package dev.shardwire.gateway.message.ace;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.Refusal;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;

/**
 * Writes one message straight from the bytes of valid JSON. Each method that writes a value returns null if a reader will get
 * that value back, and otherwise its JSON text, for the note of the table that holds it.
 */
final class AceWriter {
    private static final byte[] NULL = "null".getBytes(US_ASCII);

    private final AceSerializer limits;
    private final Bytes out;
    private byte[] json = NULL;
    private int at;

    AceWriter(AceSerializer limits, int jsonBytes) {
        this.limits = limits;
        out = new Bytes(jsonBytes * 2 + 64);
        out.add("^1");
    }

    byte[] single(byte[] value) {
        json = value;
        value(0);
        if (out.size == 2) {
            out.add("^Z");
        }
        return finish();
    }

    byte[] list(List<byte[]> values) {
        out.add("^T");
        Note note = null;
        for (int i = 1; i <= values.size(); i++) {
            json = values.get(i - 1);
            at = 0;
            note = element(i, 0, note);
        }
        endTable(note);
        return finish();
    }

    private byte[] finish() {
        out.add("^^");
        limits.checkSize(out.size);
        return out.cut(0);
    }

    private byte @Nullable [] value(int depth) {
        limits.checkSize(out.size);
        byte first = peek();
        int start = at;
        return switch (first) {
            case '"' -> text() ? null : Arrays.copyOfRange(json, start, at);
            case '[' -> array(depth + 1);
            case '{' -> object(depth + 1);
            case 't', 'f' -> {
                at += first == 't' ? "true".length() : "false".length();
                out.addCode(first == 't' ? 'B' : 'b');
                yield null;
            }
            case 'n' -> {
                at += NULL.length;
                yield NULL;
            }
            default -> number();
        };
    }

    /** Returns false if half a surrogate pair, which UTF-8 lacks, was replaced. */
    private boolean text() {
        out.addCode('S');
        int end = AceText.nextQuoteOrBackslash(json, at + 1);
        if (json[end] == '"') {
            AceText.escape(json, at + 1, end, out);
            at = end + 1;
            return true;
        }
        try (JsonParser parser = JsonText.parser(json, at)) {
            parser.nextToken();
            String text = parser.getString();
            at += JsonText.position(parser);
            return AceText.escape(text, out);
        }
    }

    private byte @Nullable [] number() {
        int start = at;
        at = JsonText.numberEnd(json, start);
        if (LuaNumbers.isPlain(json, start, at)) {
            out.addCode('N');
            out.add(json, start, at);
            return null;
        }
        boolean exact = LuaNumbers.write(new String(json, start, at - start, US_ASCII), out);
        return exact ? null : Arrays.copyOfRange(json, start, at);
    }

    private byte @Nullable [] array(int depth) {
        AceSerializer.checkDepth(depth, limits.maxDepth());
        out.addCode('T');
        Note note = null;
        int length = 0;
        while (hasMember(']')) {
            note = element(++length, depth, note);
        }
        endTable(length == 0 ? new Note(true) : note);
        return null;
    }

    /** Writes the next value under this index, and returns the array's note so far. */
    private @Nullable Note element(int index, int depth, @Nullable Note note) {
        int entry = out.size;
        index(index);
        int value = out.size;
        byte[] inexact = value(depth);
        if (inexact == null) {
            return note;
        }
        dropIfNil(entry, value);
        return noted(note, true, Integer.toString(index), inexact);
    }

    private byte @Nullable [] object(int depth) {
        AceSerializer.checkDepth(depth, limits.maxDepth());
        int start = at;
        int table = out.size;
        out.addCode('T');
        Note note = null;
        for (boolean first = true; hasMember('}'); first = false) {
            int entry = out.size;
            if (!text()) {
                throw new Refusal(400, "bad-json", "A key in 'data' holds half of a surrogate pair. Remove it.");
            }
            int value = out.size;
            if (first && value > entry + 2 && out.array[entry + 2] == '$' && TaggedWriter.isTag(name(entry, value))) {
                out.size = table;
                return tagged(start, depth);
            }
            peek();
            at++; // the colon
            byte[] inexact = value(depth);
            if (inexact != null) {
                note = noted(note, false, name(entry, value), inexact);
                dropIfNil(entry, value);
            } else if (note != null) {
                note.members().remove(name(entry, value)); // of two members with one name, the last counts
            }
        }
        endTable(note);
        return null;
    }

    private byte @Nullable [] tagged(int start, int depth) {
        try (JsonParser parser = JsonText.parser(json, start)) {
            parser.nextToken();
            at = start + JsonText.position(parser.skipChildren());
        }
        byte[] text = Arrays.copyOfRange(json, start, at);
        return new TaggedWriter(limits, out).write(text, depth) ? null : text;
    }

    /** Moves past an opening bracket or a comma to the next member, or else past the closing bracket. */
    private boolean hasMember(char closing) {
        if (peek() != closing) {
            at++;
            if (peek() != closing) {
                return true;
            }
        }
        at++;
        return false;
    }

    /** The next byte that is no white space. */
    private byte peek() {
        while (json[at] <= ' ') {
            at++;
        }
        return json[at];
    }

    /** The key that was written between these two places. */
    private String name(int entry, int value) {
        return new String(AceText.unescape(out.array, entry + 2, value), UTF_8);
    }

    private void index(int index) {
        out.addCode('N');
        if (index < 10) {
            out.add((char) ('0' + index));
        } else {
            out.add(Integer.toString(index));
        }
    }

    /** A Lua table cannot hold nil, so the key goes too. */
    private void dropIfNil(int entry, int value) {
        if (out.size == value) {
            out.size = entry;
        }
    }

    private void endTable(@Nullable Note note) {
        out.addCode('t');
        if (note != null) {
            note.write(out);
        }
    }

    private static Note noted(@Nullable Note note, boolean array, String name, byte[] json) {
        Note present = note == null ? new Note(array) : note;
        present.members().put(name, json);
        return present;
    }
}
