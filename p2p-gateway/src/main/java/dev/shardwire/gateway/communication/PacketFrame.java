package dev.shardwire.gateway.communication;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.wire.Refusal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;

/**
 * A binary frame of a packet socket: a priority byte, a length byte, that many bytes of a name, and one packet.
 *
 * @param peer the target on the way out, the sender on the way in; at most 255 bytes
 */
public record PacketFrame(Priority priority, String peer, byte[] packet) {
    public static PacketFrame parse(byte[] frame) {
        if (frame.length < 2 || frame.length < 2 + (frame[1] & 0xFF)) {
            throw bad("The frame ends inside its priority, its length byte or the target's name.");
        }
        Priority priority = switch (frame[0]) {
            case 0 -> Priority.ALERT;
            case 1 -> Priority.NORMAL;
            case 2 -> Priority.BULK;
            default ->
                throw bad("The priority byte is 0 (ALERT), 1 (NORMAL) or 2 (BULK), not " + (frame[0] & 0xFF) + ".");
        };
        int nameBytes = frame[1] & 0xFF;
        try {
            String peer = UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(frame, 2, nameBytes))
                    .toString();
            return new PacketFrame(priority, peer, Arrays.copyOfRange(frame, 2 + nameBytes, frame.length));
        } catch (CharacterCodingException e) {
            throw bad("The target's name is not UTF-8. Its length byte counts bytes, not characters.");
        }
    }

    public byte[] toBytes() {
        byte[] name = peer.getBytes(UTF_8);
        return ByteBuffer.allocate(2 + name.length + packet.length)
                .put((byte) priority.code())
                .put((byte) name.length)
                .put(name)
                .put(packet)
                .array();
    }

    private static Refusal bad(String detail) {
        return new Refusal(400, "bad-packet", detail);
    }
}
