package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.message.Serialized;
import dev.shardwire.gateway.message.ace.AceSerializer;
import dev.shardwire.gateway.packet.Cut;
import dev.shardwire.gateway.packet.Packets;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.gateway.structure.StructureLayer;

/**
 * What a message says, held in one form and turned into the other only for a target that needs it. Either way it is
 * charged and reported as its packets.
 */
public sealed interface Contents {
    /** Refuses what cannot be serialized. */
    static Contents of(Structure structure, StructureLayer layer) {
        int bytes = layer.measure(structure);
        // JSON padded with spaces would carry far more to the target than its sender is charged for.
        return bytes != AceSerializer.UNKNOWN_SIZE && structure.data().bytes().length <= 2L * bytes
                ? new AsJson(structure, new Cut(bytes, Serialized.PIECE_BYTES), layer)
                : new AsBytes(layer.wrap(structure), Serialized.PIECE_BYTES, layer);
    }

    static Contents of(Packets packets, StructureLayer layer) {
        return new AsBytes(Serialized.join(packets), packets.pieceBytes(), layer);
    }

    Cut cut();

    int heldBytes();

    /** Whether {@link #heldBytes} already counts this very array. */
    default boolean holds(byte[] array) {
        return false;
    }

    /** Refuses packets that hold none. */
    Structure structure();

    Serialized message();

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
        public Serialized message() {
            return layer.wrap(structure);
        }
    }

    record AsBytes(Serialized message, int pieceBytes, StructureLayer layer) implements Contents {
        @Override
        public Cut cut() {
            return new Cut(message.serialized().length, pieceBytes);
        }

        @Override
        public int heldBytes() {
            return message.serialized().length;
        }

        @Override
        public Structure structure() {
            return layer.unwrap(message);
        }
    }
}
