package dev.shardwire.bus.mqtt.packet;

import dev.shardwire.wire.socket.WireSocket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;

/** What a connection has yet to write, as arrays that other connections may share. On its event loop. */
final class Unwritten {
    /** The most that is copied for it at once. Some game engines take no WebSocket frame of over 64 KiB. */
    private static final int PIECE_BYTES = 32 * 1024;

    private static final int KEPT_CAPACITY = 256;

    /** Each is a {@code byte[]}, or a {@link WireSocket.Written} that waits for all before it. */
    private Queue<Object> parts = new ArrayDeque<>(0);

    private final AtomicLong bytes = new AtomicLong();
    private int takenOfFirst;
    private boolean hasGrown;

    /** Any thread may call it. */
    long bytes() {
        return bytes.get();
    }

    boolean isEmpty() {
        return parts.isEmpty();
    }

    void add(List<Object> more) {
        long added = 0;
        for (Object part : more) {
            added += part instanceof byte[] array ? array.length : 0;
        }
        bytes.addAndGet(added);
        parts.addAll(more);
        hasGrown |= parts.size() > KEPT_CAPACITY;
    }

    /** Takes the next bytes, and into {@code markers} all that wait for nothing later. */
    ByteBuf take(ByteBufAllocator allocator, List<WireSocket.Written> markers) {
        int size = (int) Math.min(PIECE_BYTES, bytes.get());
        ByteBuf piece = size == 0 ? Unpooled.EMPTY_BUFFER : allocator.buffer(size);
        for (Object next = parts.peek(); next != null; next = parts.peek()) {
            if (next instanceof byte[] array) {
                int length = Math.min(array.length - takenOfFirst, size - piece.writerIndex());
                piece.writeBytes(array, takenOfFirst, length);
                takenOfFirst += length;
                if (takenOfFirst < array.length) {
                    break;
                }
                takenOfFirst = 0;
            } else {
                markers.add((WireSocket.Written) next);
            }
            parts.remove();
        }
        bytes.addAndGet(-size);
        if (parts.isEmpty() && hasGrown) {
            hasGrown = false;
            // A deque never shrinks, and an idle connection should not pay for its last burst.
            parts = new ArrayDeque<>(0);
        }
        return piece;
    }

    void discard() {
        Queue<Object> all = parts;
        parts = new ArrayDeque<>(0);
        bytes.set(0);
        takenOfFirst = 0;
        for (Object part : all) {
            if (part instanceof WireSocket.Written marker) {
                marker.accept(false);
            }
        }
    }
}
