package dev.shardwire.gateway.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.gateway.communication.Transmission;
import dev.shardwire.gateway.structure.Structure;

/**
 * What a message to a group takes in the router's log. The throttle alone would let one player flush that log, since
 * JSON can be three times the size of the packets that it charges for.
 */
record GroupCost(int totalBytes) implements Transmission {
    /** The message's id, its field names, and its part of a log entry. */
    private static final int OVERHEAD_BYTES = 160;

    /** Messages take turns in pieces, so that a small alert passes a large transfer here too. */
    private static final int PIECE_BYTES = 1024;

    /** A message that is not paced costs nothing, and only keeps its place in the queue. */
    static GroupCost of(PeerMessage message) {
        Envelope envelope = message.envelope();
        if (!envelope.rights().isPacedInGroups()) {
            return new GroupCost(0);
        }
        Structure structure = message.contents().structure();
        // The log has the path twice: as the bus that sent it, and as the top of its audience.
        String names = envelope.sender() + structure.prefix() + envelope.target() + envelope.target();
        int dataBytes = structure.data().bytes().length;
        return new GroupCost(OVERHEAD_BYTES + names.getBytes(UTF_8).length + dataBytes);
    }

    @Override
    public int packetCount() {
        return totalBytes / PIECE_BYTES + 1;
    }

    @Override
    public int packetBytes(int index) {
        return Math.min(PIECE_BYTES, totalBytes - index * PIECE_BYTES);
    }
}
