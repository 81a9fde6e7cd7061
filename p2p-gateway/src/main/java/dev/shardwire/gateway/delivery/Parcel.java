package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.packet.Packets;
import java.util.List;

/**
 * A message whose every packet has passed the throttle. From here on they travel together, so no fault can part them.
 *
 * @param id what the sender and the target call this message; unlike the packets' id, it is never used again
 */
public record Parcel(String id, Envelope envelope, int packetId, Contents contents) {
    /** Roughly what the bookkeeping of one message weighs, so that a flood of tiny ones is bounded too. */
    static final int OVERHEAD_BYTES = 400;

    public int weightBytes() {
        return contents.heldBytes() + OVERHEAD_BYTES;
    }

    /** Together with what it was encoded as, which may share its bytes. */
    public int weightWith(List<byte[]> encoded) {
        int bytes = weightBytes();
        for (byte[] part : encoded) {
            bytes += contents.holds(part) ? 0 : part.length;
        }
        return bytes;
    }

    /** May serialize the message, so call it once. */
    public Packets packets() {
        return new Packets(
                packetId, contents.message().serialized(), contents.cut().pieceBytes());
    }
}
