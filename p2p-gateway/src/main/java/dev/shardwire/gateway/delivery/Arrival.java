package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.wire.json.Json;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Writes a message as its JSON target sees it. The data is copied as bytes, never parsed again. */
public final class Arrival {
    private record Head(
            @Nullable String type,
            String id,
            String sender,
            String prefix,
            @Nullable String group) {}

    private static final byte[] DATA = {',', '"', 'd', 'a', 't', 'a', '"', ':'};

    private Arrival() {}

    /** The {@code object} frame of a socket. */
    public static byte[] frame(String id, String sender, Structure structure, @Nullable String group) {
        return withData(new Head("object", id, sender, structure.prefix(), group), structure);
    }

    /** An inbox's message, which has no {@code type}. */
    public static byte[] body(String id, String sender, Structure structure) {
        return withData(new Head(null, id, sender, structure.prefix(), null), structure);
    }

    private static byte[] withData(Head fields, Structure structure) {
        byte[] head = Json.bytes(fields);
        byte[] data = structure.data().bytes();
        byte[] json = Arrays.copyOf(head, head.length + DATA.length + data.length);
        System.arraycopy(DATA, 0, json, head.length - 1, DATA.length);
        System.arraycopy(data, 0, json, head.length - 1 + DATA.length, data.length);
        json[json.length - 1] = '}';
        return json;
    }
}
