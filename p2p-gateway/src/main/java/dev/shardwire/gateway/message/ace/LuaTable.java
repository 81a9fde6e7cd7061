package dev.shardwire.gateway.message.ace;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A table with any keys in any order, whose values are already JSON. It picks its own JSON form at the end. */
final class LuaTable {
    private static final Pattern INDEX = Pattern.compile("[1-9][0-9]{0,8}");

    /** Keys are Lua's: a Double, the JSON text of a string or boolean with a char for each byte, or a TableKey. */
    private final Map<Object, byte[]> entries = new LinkedHashMap<>();

    private boolean arrayWhenEmpty;

    /** Two tables are different keys even when they hold the same. */
    private record TableKey(int position, byte[] json) {}

    void put(double key, byte[] value) {
        entries.put(key + 0.0, value); // makes -0 the key 0
    }

    void put(byte[] keyJson, byte[] value) {
        entries.put(new String(keyJson, ISO_8859_1), value);
    }

    void putUnderTable(byte[] keyJson, byte[] value) {
        entries.put(new TableKey(entries.size(), keyJson), value);
    }

    void apply(Note note) {
        arrayWhenEmpty = note.array();
        note.members().forEach((name, value) -> {
            if (!note.array()) {
                put(JsonText.quote(name), value);
            } else if (INDEX.matcher(name).matches()) {
                put(Integer.parseInt(name), value);
            }
        });
    }

    /** The values at 1, 2, … up to the first gap. */
    List<byte[]> sequence() {
        List<byte[]> values = new ArrayList<>();
        for (byte[] value = entries.get(1.0); value != null; value = entries.get(values.size() + 1.0)) {
            values.add(value);
        }
        return values;
    }

    void write(Bytes out) {
        List<byte[]> sequence = sequence();
        if (sequence.size() == entries.size() && (arrayWhenEmpty || !entries.isEmpty())) {
            out.add('[');
            int first = out.size;
            for (byte[] value : sequence) {
                out.add(out.size > first ? "," : "");
                out.add(value);
            }
            out.add(']');
        } else if (entries.keySet().stream().allMatch(this::isMemberName)) {
            writeEntries(out, "{", "", ':', "", "}");
        } else {
            writeEntries(out, "{\"$table\":[", "[", ',', "]", "]}");
        }
    }

    private boolean isMemberName(Object key) {
        return key instanceof String json
                && json.startsWith("\"")
                && (entries.size() > 1 || !TaggedWriter.isTag(json.substring(1, json.length() - 1)));
    }

    private void writeEntries(Bytes out, String open, String before, char between, String after, String close) {
        out.add(open);
        int first = out.size;
        entries.forEach((key, value) -> {
            out.add(out.size > first ? "," : "");
            out.add(before);
            if (key instanceof TableKey table) {
                out.add(table.json());
            } else {
                out.add(key instanceof Double number ? LuaNumbers.toJson(number) : (String) key);
            }
            out.add(between);
            out.add(value);
            out.add(after);
        });
        out.add(close);
    }
}
