package dev.shardwire.gateway.packet;

import java.util.Arrays;

/** The pieces so far of one unfinished message. */
final class Bag {
    private final int id;
    private final int pieceBytes;
    private byte[] pieces;
    private int size;
    private long touchedAtNanos;

    Bag(Packet first, long nowNanos) {
        id = first.id();
        pieceBytes = pieceBytesOf(first);
        pieces = new byte[first.length() * 4];
        touchedAtNanos = nowNanos;
    }

    /** The original's longer cut is kept, so that its packets pass unchanged. Any shorter one becomes ours. */
    static int pieceBytesOf(Packet first) {
        return Math.max(first.length(), Packet.MAX_PIECE_BYTES - 1);
    }

    void add(Packet packet, long nowNanos) {
        if (size + packet.length() > pieces.length) {
            pieces = Arrays.copyOf(pieces, (size + packet.length()) * 3 / 2);
        }
        System.arraycopy(packet.source(), packet.offset(), pieces, size, packet.length());
        size += packet.length();
        touchedAtNanos = nowNanos;
    }

    int size() {
        return size;
    }

    long idleNanos(long nowNanos) {
        return nowNanos - touchedAtNanos;
    }

    Packets toPackets() {
        return new Packets(id, Arrays.copyOf(pieces, size), pieceBytes);
    }
}
