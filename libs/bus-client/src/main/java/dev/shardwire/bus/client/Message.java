package dev.shardwire.bus.client;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Headers;
import dev.shardwire.wire.json.RawJson;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A message as a subscriber gets it.
 *
 * @param id empty for a transient message
 * @param cursor from which a later subscription gets what follows. It is empty for a job, and until the end of the retained
 *     values. A transient message has the cursor that its listener had reached
 * @param sender the path of the bus that it was published on
 * @param bus the path of the subscriber's bus
 * @param atMs when a simulated message arrived or was dropped, on its world's clock; otherwise null
 * @param data byte for byte as it was sent
 * @param subject the {@code sub} of the publisher's token, which the router vouches for
 * @param retain how many values its publisher asked to keep on its topic, or 0
 * @param replaces the slot of a transient message
 * @param skipped how many earlier transient messages of its slot this listener did not get
 */
public record Message(
        String id,
        String cursor,
        String topic,
        String sender,
        String bus,
        double size,
        @Nullable Double atMs,
        RawJson data,
        Map<String, String> headers,
        @Nullable String subject,
        Kind kind,
        int retain,
        @Nullable String replaces,
        long skipped) {
    /**
     * Sorts the ids of one world, which read {@code epoch.entry.index}, as their messages were published. A cursor sorts
     * after the ids that it has passed.
     */
    public static final Comparator<String> PUBLISH_ORDER = Comparator.<String, String>comparing(
                    id -> id.substring(0, id.indexOf('.')))
            .thenComparingLong(Message::entryOf)
            .thenComparingLong(Message::indexOf);

    private static final RawJson ZERO = RawJson.of(0);

    public enum Kind {
        /** An ordinary message. */
        LOGGED,
        /** It is stored nowhere, and comes at most once. */
        TRANSIENT,
        /** A value that was kept from before the subscription, or from before its gap. */
        RETAINED,
        /** The retained values of this topic and sender are gone. Its data is JSON's null. */
        CLEARED
    }

    /** An ordinary message without headers or subject. */
    public Message(String id, String cursor, String topic, String sender, String bus, double size, RawJson data) {
        this(id, cursor, topic, sender, bus, size, null, data, Map.of(), null, Kind.LOGGED, 0, null, 0);
    }

    /** Reads single fields, which is several times faster than binding the frame. */
    static Message of(Frame frame) {
        return of(frame, Objects.requireNonNull(frame.raw("data"), "data"));
    }

    static Message of(Frame frame, RawJson data) {
        return new Message(
                requireNonNullElse(frame.text("id"), ""),
                requireNonNullElse(frame.text("cursor"), ""),
                text(frame, "topic"),
                text(frame, "sender"),
                text(frame, "bus"),
                ZERO.equals(frame.raw("size")) ? 0 : frame.get("size", Double.class, 0.0),
                frame.has("atMs") ? frame.get("atMs", Double.class, 0.0) : null,
                data,
                Headers.of(frame),
                frame.text("subject"),
                kindOf(frame),
                (int) frame.integer("retain", 0),
                frame.text("replaces"),
                0);
    }

    static String text(Frame frame, String field) {
        return Objects.requireNonNull(frame.text(field), field);
    }

    Message with(String ownId, String ownCursor, RawJson ownData) {
        return new Message(
                ownId, ownCursor, topic, sender, bus, size, atMs, ownData, headers, subject, kind, retain, replaces,
                skipped);
    }

    Message deliveredAt(String reached, long leftOut) {
        return new Message(
                id, reached, topic, sender, bus, size, atMs, data, headers, subject, kind, retain, replaces, leftOut);
    }

    private static long entryOf(String id) {
        int start = id.indexOf('.') + 1;
        int end = id.indexOf('.', start);
        return Long.parseLong(id, start, end < 0 ? id.length() : end, 10);
    }

    /** A cursor without one has passed its whole entry. */
    private static long indexOf(String id) {
        int start = id.indexOf('.', id.indexOf('.') + 1) + 1;
        return start == 0 ? Long.MAX_VALUE : Long.parseLong(id, start, id.length(), 10);
    }

    /** The router leaves out a flag that is false. */
    private static Kind kindOf(Frame frame) {
        if (frame.has("transient")) {
            return Kind.TRANSIENT;
        }
        if (frame.has("retained")) {
            return Kind.RETAINED;
        }
        return frame.has("cleared") ? Kind.CLEARED : Kind.LOGGED;
    }
}
