package dev.shardwire.wire.socket;

import io.netty.buffer.ByteBuf;

/** Text frames in an {@link Outbox}, each made of the same number of parts. */
final class Texts {
    private static final byte[] WRITTEN = {};

    private final byte[][] parts;
    private final int partsEach;
    private int next;
    /** How much of the next frame has left as fragments. */
    private int fragmented;

    Texts(byte[][] parts, int partsEach) {
        this.parts = parts;
        this.partsEach = partsEach;
    }

    int nextSize() {
        int size = 0;
        for (int i = next; i < next + partsEach; i++) {
            size += parts[i].length;
        }
        return size;
    }

    int fragmented() {
        return fragmented;
    }

    void writeNext(ByteBuf out) {
        for (int i = next; i < next + partsEach; i++) {
            out.writeBytes(parts[i]);
        }
    }

    void writeFragment(int length, ByteBuf out) {
        int from = fragmented;
        fragmented += length;
        int partStart = 0;
        for (int i = next; partStart < fragmented; i++) {
            int start = Math.max(from - partStart, 0);
            int end = Math.min(fragmented - partStart, parts[i].length);
            if (start < end) {
                out.writeBytes(parts[i], start, end - start);
            }
            partStart += parts[i].length;
        }
    }

    /** Says whether that was the last. */
    boolean dropNext() {
        fragmented = 0;
        for (int end = next + partsEach; next < end; next++) {
            // What is written no longer counts as unsent, so it must not stay in memory.
            parts[next] = WRITTEN;
        }
        return next == parts.length;
    }
}
