package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.message.Serialized;
import dev.shardwire.gateway.message.ace.AceSerializer;
import dev.shardwire.gateway.packet.Cut;
import dev.shardwire.gateway.packet.Packets;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.gateway.structure.StructureLayer;

/**
 * What a message says, in the form in which its sender gave it. It is turned into the other only for a target that
 * needs that. Either way it is charged and reported as its packets.
 */
public sealed interface Contents {
    /** No packet has this id. */
    int NO_PACKET_ID = 0;

    /** Refuses what cannot be serialized. */
    static Contents of(Structure structure, StructureLayer layer) {
        int bytes = layer.measure(structure);
        boolean hasLineBreak = false;
        if (bytes == AceSerializer.UNKNOWN_SIZE) {
            bytes = layer.wrap(structure).bytes().length;
            // Only here can there be one, since measuring gives up at a line break.
            hasLineBreak = structure.data().toString().lines().count() > 1;
        }
        // Padding would carry far more than its sender is charged for, and line breaks would split an event.
        boolean needsCompacting = hasLineBreak || structure.data().bytes().length > 2L * bytes;
        return measured(needsCompacting ? layer.unwrap(layer.wrap(structure)) : structure, bytes, layer);
    }

    /** @param bytes its length once serialized */
    static Contents measured(Structure structure, int bytes, StructureLayer layer) {
        return new AsJson(structure, new Cut(bytes, Serialized.PIECE_BYTES), layer);
    }

    Cut cut();

    int heldBytes();

    /** Whether {@link #heldBytes} already counts this very array. */
    default boolean holds(byte[] array) {
        return false;
    }

    /** The id that a packet peer gave its packets, or {@link #NO_PACKET_ID}. */
    default int packetId() {
        return NO_PACKET_ID;
    }

    /** Refuses packets that hold none. */
    Structure structure();

    Serialized serialized();

    record AsJson(Structure structure, Cut cut, StructureLayer layer) implements Contents {
        @Override
        public int heldBytes() {
            return Math.max(structure.data().bytes().length, cut.messageBytes());
        }

        @Override
        public boolean holds(byte[] array) {
            return array == structure.data().bytes();
        }

        @Override
        public Serialized serialized() {
            return layer.wrap(structure);
        }
    }

    record AsPackets(Packets packets, StructureLayer layer) implements Contents {
        @Override
        public Cut cut() {
            return packets.cut();
        }

        @Override
        public int heldBytes() {
            return packets.joined().length;
        }

        @Override
        public int packetId() {
            return packets.id();
        }

        @Override
        public Structure structure() {
            return layer.unwrap(serialized());
        }

        @Override
        public Serialized serialized() {
            return Serialized.join(packets);
        }
    }
}
