package dev.shardwire.system.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** The binary frames of a packet socket, which no JSON example can show. */
final class PacketFrames {
    private static final byte NORMAL = 1;
    private static final byte MORE = 1;
    private static final byte LAST = 2;

    private PacketFrames() {}

    static byte[] wholeMessageTo(String target) {
        return frame(target, 0, LAST, "^1^T^N1^SNOTE^N2^Swell~`met^t^^");
    }

    static byte[] fullPieceTo(String target, int message) {
        return frame(target, message, MORE, "x".repeat(245));
    }

    private static byte[] frame(String target, int message, byte control, String piece) {
        byte[] name = target.getBytes(UTF_8);
        return ByteBuffer.allocate(5 + name.length + piece.length())
                .put(NORMAL)
                .put((byte) name.length)
                .put(name)
                .put((byte) (1 + message / 255))
                .put((byte) (1 + message % 255))
                .put(control)
                .put(piece.getBytes(UTF_8))
                .array();
    }
}
