package dev.shardwire.wire.socket;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one socket has yet to write. It holds the senders' own arrays, so a message for many sockets is in memory once,
 * and nothing has to be released when a socket dies. Its socket guards it with one lock.
 */
final class Outbox {
    private static final int BATCH_BYTES = 64 * 1024;
    private static final int KEPT_CAPACITY = 1024;

    private final boolean batch;
    /** A text frame is two arrays, head then tail; a binary one a {@link Binary}; a marker a {@link WireSocket.Written}. */
    private ArrayDeque<Object> parts = new ArrayDeque<>(4);

    private boolean grown;
    private long bytes;

    private record Binary(byte[] bytes) {}

    Outbox(boolean batch) {
        this.batch = batch;
    }

    long bytes() {
        return bytes;
    }

    boolean isEmpty() {
        return parts.isEmpty();
    }

    void addText(byte[] head, byte[] tail) {
        parts.add(head);
        parts.add(tail);
        bytes += head.length + tail.length;
    }

    void addBinary(byte[] frame) {
        parts.add(new Binary(frame));
        bytes += frame.length;
    }

    void addMarker(WireSocket.Written marker) {
        parts.add(marker);
    }

    /** Takes the next frame, and into {@code markers} all that wait for nothing later. Null if only markers were left. */
    @Nullable
    WebSocketFrame take(ByteBufAllocator allocator, List<WireSocket.Written> markers) {
        WebSocketFrame frame = null;
        if (parts.peek() instanceof Binary binary) {
            parts.remove();
            bytes -= binary.bytes.length;
            frame = new BinaryWebSocketFrame(Unpooled.wrappedBuffer(binary.bytes));
        } else if (parts.peek() instanceof byte[]) {
            frame = new TextWebSocketFrame(takeText(allocator, markers));
        }
        takeMarkers(markers);
        if (grown && parts.isEmpty()) {
            // A deque never shrinks, and an idle socket should not pay for its last burst.
            parts = new ArrayDeque<>(4);
            grown = false;
        }
        return frame;
    }

    /** Forgets every frame, and hands over the markers. */
    void discard(List<WireSocket.Written> markers) {
        for (Object part : parts) {
            if (part instanceof WireSocket.Written marker) {
                markers.add(marker);
            }
        }
        parts = new ArrayDeque<>(0);
        bytes = 0;
    }

    private ByteBuf takeText(ByteBufAllocator allocator, List<WireSocket.Written> markers) {
        grown |= parts.size() > KEPT_CAPACITY;
        byte[] head = (byte[]) parts.remove();
        byte[] tail = (byte[]) parts.remove();
        int taken = head.length + tail.length;
        takeMarkers(markers);
        if (!batch || taken >= BATCH_BYTES || !(parts.peek() instanceof byte[])) {
            bytes -= taken;
            return allocator.buffer(taken).writeBytes(head).writeBytes(tail);
        }
        ByteBuf array = allocator.buffer((int) Math.min(BATCH_BYTES, bytes + parts.size() + 2));
        array.writeByte('[').writeBytes(head).writeBytes(tail);
        while (parts.peek() instanceof byte[] nextHead) {
            parts.remove();
            int size = nextHead.length + ((byte[]) parts.element()).length;
            if (array.writerIndex() + size + 2 > BATCH_BYTES) {
                parts.addFirst(nextHead);
                break;
            }
            array.writeByte(',').writeBytes(nextHead).writeBytes((byte[]) parts.remove());
            taken += size;
            takeMarkers(markers);
        }
        bytes -= taken;
        return array.writeByte(']');
    }

    private void takeMarkers(List<WireSocket.Written> markers) {
        while (parts.peek() instanceof WireSocket.Written marker) {
            parts.remove();
            markers.add(marker);
        }
    }
}
