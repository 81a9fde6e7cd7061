package dev.shardwire.gateway.packet;

import dev.shardwire.gateway.communication.PacketFrame;
import dev.shardwire.gateway.communication.Priority;
import java.util.List;
import java.util.stream.IntStream;

/**
 * All the packets of one message, held as the message itself and where it is cut.
 *
 * @param joined the pieces end to end
 * @param pieceBytes the size of every piece but the last
 */
public record Packets(int id, byte[] joined, int pieceBytes) {
    /** The message that these packets make, provided that they are one message's, in order and complete. */
    public static Packets of(List<Packet> packets) {
        if (packets.isEmpty()) {
            throw Packet.bad("'packets' is empty. Give every packet of one message.");
        }
        Bag bag = new Bag(packets.get(0), 0);
        for (int i = 0; i < packets.size(); i++) {
            Packet packet = packets.get(i);
            if (packet.id() != packets.get(0).id() || packet.last() != (i == packets.size() - 1)) {
                throw Packet.bad("'packets' must share one id, and only the final one has the control byte 2.");
            }
            bag.add(packet, 0);
        }
        return bag.toPackets();
    }

    public Cut cut() {
        return new Cut(joined.length, pieceBytes);
    }

    public int packetCount() {
        return cut().packetCount();
    }

    public Packet get(int index) {
        int length = cut().packetBytes(index) - Packet.HEADER_BYTES;
        return new Packet(id, index == packetCount() - 1, joined, index * pieceBytes, length);
    }

    /** The binary frames of a packet socket. */
    public List<byte[]> toFrames(Priority priority, String peer) {
        return toBytes().stream()
                .map(packet -> new PacketFrame(priority, peer, packet).toBytes())
                .toList();
    }

    public List<byte[]> toBytes() {
        return toList().stream().map(Packet::toBytes).toList();
    }

    public List<Packet> toList() {
        return IntStream.range(0, packetCount()).mapToObj(this::get).toList();
    }
}
