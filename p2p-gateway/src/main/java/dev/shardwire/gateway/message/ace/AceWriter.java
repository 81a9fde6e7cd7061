package dev.shardwire.gateway.message.ace;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.shardwire.wire.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * Writes one message from a stream of JSON tokens. Each method that writes a value returns null if a reader will get
 * that value back, and otherwise its JSON text, for the note of the table that holds it.
 */
final class AceWriter {
    private static final byte[] NULL = "null".getBytes(US_ASCII);

    private final AceSerializer limits;
    private final Bytes out;
    private byte[] json = NULL;

    AceWriter(AceSerializer limits, int jsonBytes) {
        this.limits = limits;
        out = new Bytes(jsonBytes * 2 + 64);
        out.add("^1");
    }

    byte[] single(byte[] value) {
        document(value);
        if (out.size == 2) {
            out.add("^Z");
        }
        return finish();
    }

    byte[] list(List<byte[]> values) {
        out.add("^T");
        Note note = null;
        for (int i = 1; i <= values.size(); i++) {
            int entry = out.size;
            index(i);
            int value = out.size;
            byte[] inexact = document(values.get(i - 1));
            if (inexact != null) {
                note = noted(note, true, Integer.toString(i), inexact);
                dropIfNil(entry, value);
            }
        }
        endTable(note);
        return finish();
    }

    private byte[] finish() {
        out.add("^^");
        limits.checkSize(out.size);
        return out.cut(0);
    }

    private byte @Nullable [] document(byte[] text) {
        json = text;
        try (JsonParser parser = JsonText.parser(text)) {
            JsonToken first = parser.nextToken();
            if (first == null) {
                throw new Refusal(400, "bad-json", "'data' is empty. Send a JSON value.");
            }
            return value(parser, first, 0);
        } catch (JacksonException e) {
            throw new Refusal(400, "bad-json", "'data' cannot be read: " + e.getOriginalMessage());
        }
    }

    private byte @Nullable [] value(JsonParser parser, JsonToken token, int depth) {
        limits.checkSize(out.size);
        return switch (token) {
            case VALUE_STRING -> text(parser) ? null : JsonText.since(JsonText.tokenStart(parser), parser, json);
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> number(parser, token == JsonToken.VALUE_NUMBER_INT);
            case START_ARRAY -> array(parser, depth + 1);
            case START_OBJECT -> object(parser, depth + 1);
            case VALUE_TRUE, VALUE_FALSE -> {
                out.add(token == JsonToken.VALUE_TRUE ? "^B" : "^b");
                yield null;
            }
            default -> NULL;
        };
    }

    private boolean text(JsonParser parser) {
        out.add("^S");
        char[] text = parser.getStringCharacters();
        int from = parser.getStringOffset();
        return AceText.escape(text, from, from + parser.getStringLength(), out);
    }

    private byte @Nullable [] number(JsonParser parser, boolean integer) {
        char[] digits = parser.getStringCharacters();
        int from = parser.getStringOffset();
        int start = out.size;
        out.add("^N");
        AceText.escape(digits, from, from + parser.getStringLength(), out);
        if (LuaNumbers.isPlain(out.array, start + 2, out.size)) {
            return null;
        }
        out.size = start;
        String text = parser.getString();
        double nearest = Double.parseDouble(text);
        LuaNumbers.write(nearest, out);
        return LuaNumbers.survives(text, integer, nearest) ? null : text.getBytes(US_ASCII);
    }

    private byte @Nullable [] array(JsonParser parser, int depth) {
        AceSerializer.checkDepth(depth, limits.maxDepth());
        out.add("^T");
        Note note = null;
        int length = 0;
        for (JsonToken token = parser.nextToken(); token != JsonToken.END_ARRAY; token = parser.nextToken()) {
            int entry = out.size;
            index(++length);
            int value = out.size;
            byte[] inexact = value(parser, token, depth);
            if (inexact != null) {
                note = noted(note, true, Integer.toString(length), inexact);
                dropIfNil(entry, value);
            }
        }
        endTable(length == 0 ? new Note(true) : note);
        return null;
    }

    private byte @Nullable [] object(JsonParser parser, int depth) {
        AceSerializer.checkDepth(depth, limits.maxDepth());
        int start = JsonText.tokenStart(parser);
        String name = parser.nextName();
        if (name != null && TaggedWriter.isTag(name)) {
            return tagged(parser, start, depth);
        }
        out.add("^T");
        Note note = null;
        for (; name != null; name = parser.nextName()) {
            int entry = out.size;
            if (!text(parser)) {
                throw new Refusal(400, "bad-json", "A key in 'data' holds half of a surrogate pair. Remove it.");
            }
            int value = out.size;
            byte[] inexact = value(parser, parser.nextToken(), depth);
            if (inexact != null) {
                note = noted(note, false, name, inexact);
                dropIfNil(entry, value);
            } else if (note != null) {
                note.members().remove(name); // of two members with one name, the last counts
            }
        }
        endTable(note);
        return null;
    }

    private byte @Nullable [] tagged(JsonParser parser, int start, int depth) {
        do {
            parser.nextToken();
            parser.skipChildren();
        } while (parser.nextName() != null);
        byte[] text = JsonText.since(start, parser, json);
        return new TaggedWriter(limits, out).write(text, depth) ? null : text;
    }

    private void index(int index) {
        out.add("^N");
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
        out.add("^t");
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
