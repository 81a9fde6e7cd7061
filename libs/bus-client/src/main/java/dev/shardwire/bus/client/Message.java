package dev.shardwire.bus.client;

import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import java.util.Comparator;
import java.util.Objects;

/**
 * A message as a subscriber gets it.
 *
 * @param cursor from which a later subscription gets what follows
 * @param sender the path of the bus that it was published on
 * @param bus the path of the subscriber's bus
 * @param data byte for byte as it was sent
 */
public record Message(String id, String cursor, String topic, String sender, String bus, double size, RawJson data) {
    /** Sorts the ids of one world, which read {@code epoch.entry.index}, as their messages were published. */
    public static final Comparator<String> PUBLISH_ORDER = Comparator.<String, String>comparing(
                    id -> id.substring(0, id.indexOf('.')))
            .thenComparingLong(id -> Long.parseLong(id, id.indexOf('.') + 1, id.lastIndexOf('.'), 10))
            .thenComparingLong(id -> Long.parseLong(id, id.lastIndexOf('.') + 1, id.length(), 10));

    private static final RawJson ZERO = RawJson.of(0);

    /** Reads single fields, which is several times faster than binding the frame. */
    static Message of(Frame frame) {
        return new Message(
                text(frame, "id"),
                text(frame, "cursor"),
                text(frame, "topic"),
                text(frame, "sender"),
                text(frame, "bus"),
                ZERO.equals(frame.raw("size")) ? 0 : frame.get("size", Double.class, 0.0),
                Objects.requireNonNull(frame.raw("data"), "data"));
    }

    static String text(Frame frame, String field) {
        return Objects.requireNonNull(frame.text(field), field);
    }
}
