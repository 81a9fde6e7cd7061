package dev.shardwire.gateway.message.ace;

import static dev.shardwire.gateway.message.ace.AceSerializer.malformed;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.List;

/**
 * Reads one message straight into JSON. A table's first key suggests an array or an object, and it is written as
 * that. The rare table that turns out to be neither is taken back and handed to a {@link LuaTable}.
 */
final class AceReader {
    /** A written entry is remembered by where its key and its value start, and the hash of its key. */
    private static final int SLOTS = 3;

    private final byte[] in;
    private final int maxDepth;
    private final Bytes out;
    private int[] entries = new int[32 * SLOTS];
    private int entriesTop;

    // The current token is a caret, a code, and the text from textStart up to the next caret at textEnd.
    private byte code;
    private int textStart;
    private int textEnd;

    AceReader(AceSerializer limits, byte[] serialized) {
        limits.checkSize(serialized.length);
        in = withoutBlanks(serialized);
        maxDepth = limits.maxDepth();
        out = new Bytes(in.length + in.length / 2 + 64);
        textEnd = caretFrom(0);
        if (next() != '1') {
            throw malformed("it does not start with ^1");
        }
    }

    /** The first value as JSON, or JSON's {@code null} if there is none. */
    byte[] single() {
        if (next() == '^') {
            out.add("null");
        } else {
            value(0);
            checkFurtherValues();
        }
        return out.cut(0);
    }

    List<byte[]> list() {
        if (next() != 'T') {
            throw malformed("its value is not a table");
        }
        next();
        LuaTable table = rest(new LuaTable(), 0);
        checkFurtherValues();
        return table.sequence();
    }

    private void checkFurtherValues() {
        int size = out.size;
        while (next() != '^') {
            value(0);
            out.size = size;
        }
    }

    private byte next() {
        if (textEnd + 1 >= in.length) {
            throw malformed("it ends before ^^");
        }
        code = in[textEnd + 1];
        textStart = textEnd + 2;
        textEnd = caretFrom(textStart);
        return code;
    }

    private int caretFrom(int from) {
        int at = from;
        long carets;
        do {
            carets = Words.equalTo(Words.at(in, at, '^'), '^');
            at += Words.first(carets);
        } while (carets == 0);
        return at;
    }

    private void value(int depth) {
        switch (code) {
            case 'S' -> AceText.toJson(in, textStart, textEnd, out);
            case 'N', 'F' -> {
                if (code == 'N' && LuaNumbers.isPlain(in, textStart, textEnd)) {
                    out.add(in, textStart, textEnd);
                } else {
                    out.add(LuaNumbers.toJson(number()));
                }
            }
            case 'B' -> out.add("true");
            case 'b' -> out.add("false");
            case 'Z' -> out.add("null");
            case 'T' -> table(depth + 1);
            case '^', 't' -> throw malformed("a table or the message ends where a value belongs");
            default -> throw malformed("it holds an unknown code");
        }
    }

    private double number() {
        double number = LuaNumbers.parse(text());
        if (code == 'N') {
            return number;
        }
        if (next() != 'f') {
            throw malformed("^F is not followed by ^f");
        }
        return LuaNumbers.scale(number, LuaNumbers.parse(text()));
    }

    private String text() {
        return new String(in, textStart, textEnd - textStart, ISO_8859_1);
    }

    private void table(int depth) {
        AceSerializer.checkDepth(depth, maxDepth);
        int start = out.size;
        int base = entriesTop;
        boolean array = next() == 'N';
        out.add(array ? '[' : '{');
        for (int count = 1; code != 't'; count++) {
            int end = out.size;
            if (count > 1) {
                out.add(',');
            }
            int key = out.size;
            if (!(array ? isIndex(count) : name())) {
                out.size = end;
                break;
            }
            remember(key);
            next();
            nonNil(depth);
            next();
        }
        if (code == 't' && textStart == textEnd && (array || hasPlainNames(base))) {
            out.add(array ? ']' : '}');
        } else {
            LuaTable table = takeBack(base, array);
            out.size = start;
            rest(table, depth).write(out);
        }
        entriesTop = base;
    }

    private boolean isIndex(int expected) {
        int digits = textEnd;
        int left = expected;
        while (left > 0 && digits > textStart && in[digits - 1] == '0' + left % 10) {
            left /= 10;
            digits--;
        }
        return code == 'N' && left == 0 && digits == textStart;
    }

    private boolean name() {
        boolean written = code == 'S' && AceText.toJson(in, textStart, textEnd, out);
        out.add(':');
        return written;
    }

    /** Hashes the key as written in JSON, because one string has several escaped spellings. */
    private int hashOfKey(int from, int to) {
        int hash = 0;
        for (int i = from; i < to; i++) {
            hash = hash * 131 + out.array[i];
        }
        return hash;
    }

    private void remember(int key) {
        if (entriesTop == entries.length) {
            entries = Arrays.copyOf(entries, entriesTop * 2);
        }
        entries[entriesTop++] = key;
        entries[entriesTop++] = out.size;
        entries[entriesTop++] = hashOfKey(key, out.size);
    }

    /** False if a name may occur twice, or if the only name may be that of a tag. */
    private boolean hasPlainNames(int base) {
        int count = (entriesTop - base) / SLOTS;
        if (count <= 1) {
            return count == 0 || out.array[entries[base] + 1] != '$';
        }
        int[] hashes = new int[count];
        Arrays.setAll(hashes, i -> entries[base + i * SLOTS + 2]);
        Arrays.sort(hashes);
        for (int i = 1; i < count; i++) {
            if (hashes[i] == hashes[i - 1]) {
                return false;
            }
        }
        return true;
    }

    private LuaTable takeBack(int base, boolean array) {
        LuaTable table = new LuaTable();
        for (int at = base; at < entriesTop; at += SLOTS) {
            int valueEnd = at + SLOTS < entriesTop ? entries[at + SLOTS] - 1 : out.size;
            byte[] value = out.copy(entries[at + 1], valueEnd);
            if (array) {
                table.put((at - base) / SLOTS + 1, value);
            } else {
                table.put(out.copy(entries[at], entries[at + 1] - 1), value);
            }
        }
        return table;
    }

    /** Reads from the current key through the table's end and its note. */
    private LuaTable rest(LuaTable table, int depth) {
        for (; code != 't'; next()) {
            if (code == 'N' || code == 'F') {
                table.put(numericKey(), nextValue(depth));
            } else if (code == 'T') {
                table.putUnderTable(currentValue(depth), nextValue(depth));
            } else {
                table.put(currentValue(depth), nextValue(depth));
            }
        }
        Note note = Note.read(in, textStart, textEnd, maxDepth - depth);
        if (note != null) {
            table.apply(note);
        }
        return table;
    }

    private double numericKey() {
        boolean digit = code == 'N' && textEnd - textStart == 1 && Character.isDigit(in[textStart]);
        double key = digit ? in[textStart] - '0' : number();
        if (Double.isNaN(key)) {
            throw malformed("a table's key is NaN");
        }
        return key;
    }

    private byte[] nextValue(int depth) {
        next();
        return currentValue(depth);
    }

    private byte[] currentValue(int depth) {
        int start = out.size;
        nonNil(depth);
        return out.cut(start);
    }

    private void nonNil(int depth) {
        if (code == 'Z') {
            throw malformed("a table holds nil");
        }
        value(depth);
    }

    private static byte[] withoutBlanks(byte[] serialized) {
        int kept = 0;
        while (kept < serialized.length && !hasBlank(Words.at(serialized, kept, '^'))) {
            kept += Long.BYTES;
        }
        if (kept >= serialized.length) {
            return serialized;
        }
        byte[] copy = serialized.clone();
        for (int i = kept; i < serialized.length; i++) {
            if (!isBlank(serialized[i])) {
                copy[kept++] = serialized[i];
            }
        }
        return Arrays.copyOf(copy, kept);
    }

    private static boolean hasBlank(long word) {
        return (Words.below(word, ' ' + 1) | Words.equalTo(word, (char) 127)) != 0;
    }

    private static boolean isBlank(byte b) {
        return (b & 0xFF) <= ' ' || b == 127;
    }
}
