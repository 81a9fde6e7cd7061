package dev.shardwire.wire.socket;

import io.netty.buffer.ByteBuf;

/** Text frames in an {@link Outbox}. Each is made of the same head, which may be empty, and the same number of parts. */
final class Texts {
    private static final byte[] EMPTY = {};

    private final byte[] head;
    private final byte[][] parts;
    private final int partsEach;
    private final boolean isShared;
    private int next;
    /** How much of the next frame has left as fragments. */
    private int fragmented;

    private Texts(byte[] head, byte[][] parts, int partsEach, boolean isShared) {
        this.head = head;
        this.parts = parts;
        this.partsEach = partsEach;
        this.isShared = isShared;
    }

    static Texts ofParts(byte[][] parts, int partsEach) {
        return new Texts(EMPTY, parts, partsEach, false);
    }

    static Texts ofSharedTails(byte[] head, byte[][] tails) {
        return new Texts(head, tails, 1, true);
    }

    int count() {
        return parts.length / partsEach;
    }

    int nextSize() {
        int size = head.length + parts[next].length;
        for (int i = 1; i < partsEach; i++) {
            size += parts[next + i].length;
        }
        return size;
    }

    int fragmented() {
        return fragmented;
    }

    void writeNext(ByteBuf out) {
        if (head.length > 0) {
            out.writeBytes(head);
        }
        for (int i = 0; i < partsEach; i++) {
            out.writeBytes(parts[next + i]);
        }
    }

    void writeFragment(int length, ByteBuf out) {
        int from = fragmented;
        fragmented += length;
        int partStart = 0;
        for (int i = -1; partStart < fragmented; i++) {
            byte[] part = i < 0 ? head : parts[next + i];
            int start = Math.max(from - partStart, 0);
            int end = Math.min(fragmented - partStart, part.length);
            if (start < end) {
                out.writeBytes(part, start, end - start);
            }
            partStart += part.length;
        }
    }

    /** Says whether that was the last. */
    boolean dropNext() {
        fragmented = 0;
        for (int i = 0; !isShared && i < partsEach; i++) {
            // What is written no longer counts as unsent, so it must not stay in memory.
            parts[next + i] = EMPTY;
        }
        next += partsEach;
        return next == parts.length;
    }
}
