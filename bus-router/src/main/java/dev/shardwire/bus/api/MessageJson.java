package dev.shardwire.bus.api;

import dev.shardwire.bus.delivery.ReaderMemory;
import java.util.List;

/**
 * The part of a message's JSON that all subscribers share, from {@code "id"} to the closing brace. Each subscription
 * puts its own head in front of it.
 *
 * @param json all of it, or what comes before the data
 * @param data the log entry's own array, or an empty one if it was copied into {@code json}
 */
public record MessageJson(byte[] json, byte[] data) {
    private static final byte[] NO_DATA = {};
    private static final byte[] CLOSING = {'}'};

    MessageJson(byte[] whole) {
        this(whole, NO_DATA);
    }

    /** Turns a JSON object into a head, so that the shared fields follow its own. */
    static byte[] head(byte[] object) {
        object[object.length - 1] = ',';
        return object;
    }

    /** False if the reader has no room for it. */
    public boolean takeRoomIn(ReaderMemory memory, byte[] head) {
        return memory.take(head.length + json.length, data);
    }

    public void addTo(List<byte[]> parts, byte[] head) {
        parts.add(head);
        parts.add(json);
        if (data.length > 0) {
            parts.add(data);
            parts.add(CLOSING);
        }
    }

    /** How many parts {@link #addTo} adds. */
    int partsWithHead() {
        return data.length > 0 ? 4 : 2;
    }
}
