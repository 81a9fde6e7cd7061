package dev.shardwire.gateway.delivery;

import static dev.shardwire.gateway.structure.JsonStrings.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.gateway.structure.Structure;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Writes a message as its JSON target sees it. The data is copied as bytes, never parsed again. */
public final class Arrival {
    private Arrival() {}

    /** The {@code object} frame of a socket. */
    public static byte[] frame(String id, String sender, Structure structure, @Nullable String group) {
        return write("{\"type\":\"object\",", id, sender, structure, group == null ? "" : ",\"group\":" + quote(group));
    }

    /** An inbox's message, which has no {@code type}. */
    public static byte[] body(String id, String sender, Structure structure) {
        return write("{", id, sender, structure, "");
    }

    private static byte[] write(String opening, String id, String sender, Structure structure, String moreFields) {
        byte[] head = (opening + "\"id\":" + quote(id) + ",\"sender\":" + quote(sender) + ",\"prefix\":"
                        + quote(structure.prefix()) + moreFields + ",\"data\":")
                .getBytes(UTF_8);
        byte[] data = structure.data().bytes();
        byte[] json = Arrays.copyOf(head, head.length + data.length + 1);
        System.arraycopy(data, 0, json, head.length, data.length);
        json[json.length - 1] = '}';
        return json;
    }
}
