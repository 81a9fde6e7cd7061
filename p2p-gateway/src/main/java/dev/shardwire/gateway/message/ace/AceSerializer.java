package dev.shardwire.gateway.message.ace;

import dev.shardwire.wire.Refusal;
import java.util.List;

/**
 * Converts between valid UTF-8 JSON and AceSerializer-3.0. Thread-safe.
 *
 * <p>Whatever a table holds comes back equal. What Lua cannot say travels in a {@link Note} on the table, so a bare
 * value outside any table becomes the nearest Lua value. Every failure is a {@link Refusal}: {@code malformed}, {@code bad-json},
 * {@code too-large} or {@code too-deep}.
 *
 * @param maxBytes the longest serialized form
 * @param maxDepth how deeply the tables of one value may nest
 */
public record AceSerializer(int maxBytes, int maxDepth) {
    public static final int UNKNOWN_SIZE = -1;

    /** Serializes the table whose keys 1, 2, … hold these values. */
    public byte[] serializeList(List<byte[]> jsons) {
        int length = 0;
        for (byte[] json : jsons) {
            length += json.length;
        }
        return new AceWriter(this, length).list(jsons);
    }

    /**
     * The length that {@link #serializeList} would return, or {@link #UNKNOWN_SIZE} if it takes serializing to tell.
     * Values with a known size would not be refused, and hold no line break.
     */
    public int measureList(List<byte[]> jsons) {
        long size = "^1^T^t^^".length();
        for (int i = 0; i < jsons.size(); i++) {
            int value = AceSize.of(jsons.get(i), maxDepth);
            if (value == UNKNOWN_SIZE) {
                return UNKNOWN_SIZE;
            }
            size += AceSize.ofIndex(i + 1) + value;
        }
        return size > maxBytes ? UNKNOWN_SIZE : (int) size;
    }

    /** The values at keys 1, 2, … of the first value, which must be a table. */
    public List<byte[]> deserializeList(byte[] serialized) {
        return new AceReader(this, serialized).list();
    }

    void checkSize(int bytes) {
        if (bytes > maxBytes) {
            throw Refusal.tooLarge(
                    "'data' is over the limit of " + maxBytes + " bytes once serialized. Send it in parts.");
        }
    }

    static void checkDepth(int depth, int maxDepth) {
        if (depth > maxDepth) {
            throw Refusal.tooDeep("'data' nests deeper than the limit of " + maxDepth + ". Flatten it.");
        }
    }

    static Refusal malformed(String reason) {
        return new Refusal(400, "malformed", "Not a whole AceSerializer-3.0 message: " + reason + ".");
    }
}
