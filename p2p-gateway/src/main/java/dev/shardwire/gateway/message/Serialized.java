package dev.shardwire.gateway.message;

import dev.shardwire.gateway.packet.Packet;
import dev.shardwire.gateway.packet.Packets;

/** A serialized structure. Nobody changes the array: packets are slices of it. */
public record Serialized(byte[] bytes) {
    public static final int PIECE_BYTES = 245;

    public static Serialized join(Packets packets) {
        return new Serialized(packets.joined());
    }

    /** @param id from {@link MessageIds} */
    public Packets cut(int id) {
        return new Packets(id, bytes, PIECE_BYTES);
    }

    /**
     * Whether this packet can only be the first of its message. Packets have no such mark, but the header
     * {@code ^1} occurs nowhere else in a valid message, since a caret inside a string is escaped.
     */
    public static boolean isOpenedBy(Packet packet) {
        byte[] source = packet.source();
        return packet.length() >= 2 && source[packet.offset()] == '^' && source[packet.offset() + 1] == '1';
    }
}
