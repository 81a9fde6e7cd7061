package dev.shardwire.server.web.feed;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;

/** Hands out a body a little at a time. Netty copies what it is given, and a thousand readers may share one body. */
final class Pieces {
    private static final int PIECE_BYTES = 32 * 1024;

    private final ByteBuf body;

    Pieces(List<byte[]> parts) {
        body = Unpooled.wrappedBuffer(parts.toArray(byte[][]::new));
    }

    int bytesLeft() {
        return body.readableBytes();
    }

    boolean isAtStart() {
        return body.readerIndex() == 0;
    }

    boolean isNextTheLast() {
        return bytesLeft() <= PIECE_BYTES;
    }

    boolean hasNext() {
        return body.isReadable();
    }

    byte[] next() {
        byte[] piece = new byte[Math.min(PIECE_BYTES, bytesLeft())];
        body.readBytes(piece);
        return piece;
    }
}
