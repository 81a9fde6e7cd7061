package dev.shardwire.gateway.delivery;

import static dev.shardwire.wire.json.JsonStrings.escape;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.wire.json.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a message as its JSON target sees it. The data is copied as bytes, never parsed again. */
public final class ObjectJson {
    private static final byte[] END = {'}'};

    private ObjectJson() {}

    /**
     * The {@code object} frame of a socket, in parts.
     *
     * @param id null if it is transient
     * @param more further fields, with a comma before each
     */
    public static List<byte[]> frame(@Nullable String id, String sender, Structure structure, String more) {
        return List.of(
                head("{\"type\":\"object\",", id, sender, structure, more),
                structure.data().bytes(),
                END);
    }

    /** An inbox's message, which has no {@code type}. */
    public static byte[] body(String id, String sender, Structure structure) {
        return Json.closed(
                head("{", id, sender, structure, ""), structure.data().bytes());
    }

    private static byte[] head(
            String opening, @Nullable String id, String sender, Structure structure, String moreFields) {
        String identity = id == null ? "\"transient\":true" : "\"id\":\"" + escape(id) + '"';
        return (opening + identity + ",\"sender\":\"" + escape(sender) + "\",\"prefix\":\"" + escape(structure.prefix())
                        + '"' + moreFields + ",\"data\":")
                .getBytes(UTF_8);
    }
}
