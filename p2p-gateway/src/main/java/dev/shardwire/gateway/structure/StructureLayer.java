package dev.shardwire.gateway.structure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.gateway.message.Serialized;
import dev.shardwire.gateway.message.ace.AceSerializer;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.JsonStrings;
import dev.shardwire.wire.json.RawJson;
import java.util.List;

/** Wraps a structure in the Lua table {@code {prefix, data}}, and unwraps it. Thread-safe. */
public final class StructureLayer {
    private final Limits limits;
    private final AceSerializer serializer;

    public StructureLayer(Limits limits) {
        this.limits = limits;
        serializer = new AceSerializer(limits.maxMessageBytes(), limits.maxNesting());
    }

    public Serialized wrap(Structure structure) {
        return new Serialized(serializer.serializeList(tableOf(structure)));
    }

    /** The length of the message that {@link #wrap} would make, or {@link AceSerializer#UNKNOWN_SIZE}. */
    public int measure(Structure structure) {
        return serializer.measureList(tableOf(structure));
    }

    private static List<byte[]> tableOf(Structure structure) {
        byte[] prefix = JsonStrings.quote(structure.prefix()).getBytes(UTF_8);
        RawJson data = structure.data();
        return data.equals(RawJson.NULL) ? List.of(prefix) : List.of(prefix, data.bytes());
    }

    public Structure unwrap(Serialized message) {
        List<byte[]> table = serializer.deserializeList(message.bytes());
        if (table.isEmpty() || table.get(0)[0] != '"') {
            throw new Refusal(400, "malformed", "The message's table needs a UTF-8 string, the prefix, at key 1.");
        }
        String prefix = Structure.prefixOf(new RawJson(table.get(0)).as(String.class), limits);
        return new Structure(prefix, table.size() > 1 ? new RawJson(table.get(1)) : RawJson.NULL);
    }
}
