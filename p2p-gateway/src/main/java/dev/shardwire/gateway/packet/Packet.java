package dev.shardwire.gateway.packet;

import dev.shardwire.wire.Refusal;

/**
 * Two id bytes, a control byte and a piece of a message. The piece is a slice of {@code source}, not a copy.
 *
 * @param id the two id bytes, the first one high
 */
public record Packet(int id, boolean last, byte[] source, int offset, int length) {
    public static final int HEADER_BYTES = 3;

    /** One more than we send: the original add-on cuts at 246. */
    public static final int MAX_PIECE_BYTES = 246;

    private static final byte MORE = 1;
    private static final byte LAST = 2;

    public static int id(int firstByte, int secondByte) {
        return (firstByte << 8) | secondByte;
    }

    public static Packet parse(byte[] bytes) {
        return parse(bytes, 0, bytes.length);
    }

    public static Packet parse(byte[] bytes, int from, int to) {
        int length = to - from - HEADER_BYTES;
        if (length < 0 || length > MAX_PIECE_BYTES) {
            throw bad("A packet is 3 header bytes and at most 246 more, not " + (to - from) + " bytes.");
        }
        if (bytes[from] == 0 || bytes[from + 1] == 0) {
            throw bad("Each id byte of a packet is 1 to 255, not 0.");
        }
        byte control = bytes[from + 2];
        if (control != MORE && control != LAST) {
            throw bad("A packet's control byte is 1 (more follow) or 2 (last), not " + (control & 0xFF) + ".");
        }
        int id = id(bytes[from] & 0xFF, bytes[from + 1] & 0xFF);
        return new Packet(id, control == LAST, bytes, from + HEADER_BYTES, length);
    }

    public int size() {
        return HEADER_BYTES + length;
    }

    public byte[] toBytes() {
        byte[] bytes = new byte[size()];
        writeTo(bytes, 0);
        return bytes;
    }

    public void writeTo(byte[] target, int at) {
        target[at] = (byte) (id >> 8);
        target[at + 1] = (byte) id;
        target[at + 2] = last ? LAST : MORE;
        System.arraycopy(source, offset, target, at + HEADER_BYTES, length);
    }

    static Refusal bad(String detail) {
        return new Refusal(400, "bad-packet", detail);
    }
}
