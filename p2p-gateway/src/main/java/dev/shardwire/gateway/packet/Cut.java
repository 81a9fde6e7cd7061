package dev.shardwire.gateway.packet;

import dev.shardwire.gateway.communication.Transmission;

/**
 * The sizes of a message's packets, which follow from its length alone.
 *
 * @param pieceBytes the size of every piece but the last
 */
public record Cut(int messageBytes, int pieceBytes) implements Transmission {
    @Override
    public int packetCount() {
        return Math.max(1, (messageBytes + pieceBytes - 1) / pieceBytes);
    }

    @Override
    public int packetBytes(int index) {
        return Packet.HEADER_BYTES + Math.min(pieceBytes, messageBytes - index * pieceBytes);
    }

    @Override
    public int totalBytes() {
        return messageBytes + Packet.HEADER_BYTES * packetCount();
    }
}
