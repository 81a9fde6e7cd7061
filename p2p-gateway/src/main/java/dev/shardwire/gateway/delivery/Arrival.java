package dev.shardwire.gateway.delivery;

import static dev.shardwire.wire.json.JsonStrings.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.gateway.structure.Structure;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a message as its JSON target sees it. The data is copied as bytes, never parsed again. */
public final class Arrival {
    private static final byte[] END = {'}'};

    private Arrival() {}

    /** The {@code object} frame of a socket, in parts. */
    public static List<byte[]> frame(String id, String sender, Structure structure, @Nullable String group) {
        String more = group == null ? "" : ",\"group\":" + quote(group);
        return List.of(
                head("{\"type\":\"object\",", id, sender, structure, more),
                structure.data().bytes(),
                END);
    }

    /** An inbox's message, which has no {@code type}. */
    public static byte[] body(String id, String sender, Structure structure) {
        byte[] head = head("{", id, sender, structure, "");
        byte[] data = structure.data().bytes();
        return ByteBuffer.allocate(head.length + data.length + END.length)
                .put(head)
                .put(data)
                .put(END)
                .array();
    }

    private static byte[] head(String opening, String id, String sender, Structure structure, String moreFields) {
        return (opening + "\"id\":" + quote(id) + ",\"sender\":" + quote(sender) + ",\"prefix\":"
                        + quote(structure.prefix()) + moreFields + ",\"data\":")
                .getBytes(UTF_8);
    }
}
