package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.packet.Packets;
import java.util.List;

/**
 * An accepted message. It leaves its sender's gateway only once its last packet has passed the throttle, and travels
 * whole, so no fault can part its packets.
 *
 * @param id what the sender and the target call this message; unlike the packets' id, it is never used again
 */
public record PeerMessage(String id, Envelope envelope, int packetId, Contents contents, Stamp stamp) {
    /** Roughly what the bookkeeping of one message weighs, so that a flood of tiny ones is bounded too. */
    public static final int OVERHEAD_BYTES = 400;

    public int weightBytes() {
        return contents.heldBytes() + OVERHEAD_BYTES;
    }

    /** What its encoded form takes beside it. The two may share their bytes. */
    public int bytesAddedBy(List<byte[]> encoded) {
        int bytes = 0;
        for (byte[] part : encoded) {
            bytes += contents.holds(part) ? 0 : part.length;
        }
        return bytes;
    }

    PeerMessage with(Stamp newStamp) {
        return new PeerMessage(id, envelope, packetId, contents, newStamp);
    }

    PeerMessage with(Envelope newEnvelope) {
        return new PeerMessage(id, newEnvelope, packetId, contents, stamp);
    }

    /** May serialize the message, so call it once. */
    public Packets packets() {
        return new Packets(
                packetId, contents.serialized().bytes(), contents.cut().pieceBytes());
    }
}
