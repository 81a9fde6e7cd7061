package dev.shardwire.wire.socket;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.ContinuationWebSocketFrame;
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
    /** The most text that is copied for a socket at once: an array of small frames, or a fragment of a large one. */
    private static final int PIECE_BYTES = 64 * 1024;

    private static final int KEPT_CAPACITY = 1024;

    // The header of a WebSocket frame of under 64 KiB.
    private static final int FRAME_HEADER_BYTES = 4;
    private static final int WHOLE_TEXT = 0x81;
    private static final int LENGTH_FOLLOWS = 126;

    private final boolean isService;
    private final boolean batch;
    private final int pieceBytes;
    /** Each is {@link Texts}, a {@link Binary}, or a {@link WireSocket.Written} marker. */
    private ArrayDeque<Object> parts = new ArrayDeque<>(4);

    private boolean grown;
    private long bytes;
    private int textFrames;

    private record Binary(byte[][] parts, int size) {}

    /** See {@link SocketSettings}. */
    Outbox(boolean isService, int batchBytes) {
        this.isService = isService;
        batch = batchBytes > 0;
        pieceBytes = batch ? Math.min(batchBytes, PIECE_BYTES) : PIECE_BYTES;
    }

    long bytes() {
        return bytes;
    }

    boolean isEmpty() {
        return parts.isEmpty();
    }

    void addTexts(Texts texts, long size) {
        parts.add(texts);
        textFrames += texts.count();
        bytes += size;
    }

    void addBinary(byte[][] frame, int size) {
        parts.add(new Binary(frame, size));
        bytes += size;
    }

    void addMarker(WireSocket.Written marker) {
        parts.add(marker);
    }

    /**
     * Takes the next frame, or the framed bytes of one or more, and into {@code markers} all that wait for nothing later. Null if only
     * markers were left.
     */
    @Nullable
    Object take(ByteBufAllocator allocator, List<WireSocket.Written> markers) {
        grown |= parts.size() > KEPT_CAPACITY;
        Object frame = null;
        if (parts.peek() instanceof Binary binary) {
            parts.remove();
            bytes -= binary.size;
            ByteBuf whole = allocator.buffer(binary.size);
            for (byte[] part : binary.parts) {
                whole.writeBytes(part);
            }
            frame = new BinaryWebSocketFrame(whole);
        } else if (parts.peek() instanceof Texts texts) {
            frame = takeTexts(texts, allocator, markers);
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
        textFrames = 0;
    }

    private Object takeTexts(Texts first, ByteBufAllocator allocator, List<WireSocket.Written> markers) {
        int size = first.nextSize();
        if (size > PIECE_BYTES) {
            return takeFragment(first, allocator, markers);
        }
        if (size + FRAME_HEADER_BYTES > pieceBytes || (textFrames == 1 && !isService)) {
            ByteBuf single = allocator.buffer(size);
            first.writeNext(single);
            drop(first, size, markers);
            return new TextWebSocketFrame(single);
        }
        if (textFrames == 1) {
            return takeFrames(allocator.buffer(size + FRAME_HEADER_BYTES), markers);
        }
        return batch
                ? new TextWebSocketFrame(takeArray(allocator, markers))
                : takeFrames(
                        allocator.buffer((int) Math.min(PIECE_BYTES, bytes + (long) FRAME_HEADER_BYTES * textFrames)),
                        markers);
    }

    /** A copy of all of a large frame for each of many slow sockets would exhaust the direct memory. */
    private WebSocketFrame takeFragment(Texts texts, ByteBufAllocator allocator, List<WireSocket.Written> markers) {
        int size = texts.nextSize();
        boolean first = texts.fragmented() == 0;
        int length = Math.min(PIECE_BYTES, size - texts.fragmented());
        ByteBuf fragment = allocator.buffer(length);
        texts.writeFragment(length, fragment);
        boolean last = texts.fragmented() == size;
        if (last) {
            drop(texts, size, markers);
        }
        return first ? new TextWebSocketFrame(false, 0, fragment) : new ContinuationWebSocketFrame(last, 0, fragment);
    }

    /**
     * Netty's encoder would make two buffers and a write of each frame, which costs more than all else in a delivery. Only for a
     * service's end, where no frame needs a mask.
     */
    private ByteBuf takeFrames(ByteBuf frames, List<WireSocket.Written> markers) {
        while (parts.peek() instanceof Texts texts) {
            int size = texts.nextSize();
            if (frames.writerIndex() + size + FRAME_HEADER_BYTES > PIECE_BYTES) {
                break;
            }
            if (size < LENGTH_FOLLOWS) {
                frames.writeShort(WHOLE_TEXT << 8 | size);
            } else {
                frames.writeInt(WHOLE_TEXT << 24 | LENGTH_FOLLOWS << 16 | size);
            }
            texts.writeNext(frames);
            drop(texts, size, markers);
        }
        return frames;
    }

    private ByteBuf takeArray(ByteBufAllocator allocator, List<WireSocket.Written> markers) {
        ByteBuf array = allocator.buffer((int) Math.min(pieceBytes, bytes + textFrames + 1));
        char separator = '[';
        while (parts.peek() instanceof Texts texts) {
            int size = texts.nextSize();
            if (array.writerIndex() + size + 2 > pieceBytes) {
                break;
            }
            texts.writeNext(array.writeByte(separator));
            drop(texts, size, markers);
            separator = ',';
        }
        return array.writeByte(']');
    }

    private void drop(Texts texts, int size, List<WireSocket.Written> markers) {
        bytes -= size;
        textFrames--;
        if (texts.dropNext()) {
            parts.remove();
            takeMarkers(markers);
        }
    }

    private void takeMarkers(List<WireSocket.Written> markers) {
        while (parts.peek() instanceof WireSocket.Written marker) {
            parts.remove();
            markers.add(marker);
        }
    }
}
