package dev.shardwire.peer.client;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.wire.json.Frame;
import java.util.List;

/**
 * The answer to a send. That of a transient message has an empty id, and counts nothing.
 *
 * @param bytes of the serialized message
 * @param printed its packets, if it went to {@link Send.Interface#PRINT}
 */
public record Delivery(String id, int packets, int bytes, List<byte[]> printed) {
    static Delivery of(Frame answer) {
        return new Delivery(
                requireNonNullElse(answer.text("id"), ""),
                (int) answer.integer("packets", 0),
                (int) answer.integer("bytes", 0),
                List.of(answer.get("printed", byte[][].class, new byte[0][])));
    }
}
