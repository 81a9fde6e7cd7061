package dev.shardwire.gateway.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.gateway.communication.Interface;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.message.MessageIds;
import dev.shardwire.gateway.packet.Packets;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.RawJson;
import org.junit.jupiter.api.Test;

class PeerMessageTest {
    private static final StructureLayer LAYER = new StructureLayer(Limits.DEFAULT);
    private static final Structure LARGE = new Structure("NOTE", RawJson.of("x".repeat(100_000)));

    @Test
    void aValueThatItsFrameSharesWeighsOnce() {
        assertThat(weightWithItsFrame(Contents.of(LARGE, LAYER))).isBetween(100_000, 101_000);
    }

    @Test
    void aPacketPeersValueWeighsInBothForms() {
        Packets packets = LAYER.wrap(LARGE).cut(MessageIds.FIRST);
        assertThat(weightWithItsFrame(new Contents.AsPackets(packets, LAYER))).isBetween(200_000, 201_000);
    }

    private static int weightWithItsFrame(Contents contents) {
        Envelope envelope = new Envelope("ann", "bo", Priority.BULK, Interface.NETWORK, null, null, Rights.PLAYER);
        var message = new PeerMessage("g-1", envelope, MessageIds.FIRST, contents, new Stamp(1, 1));
        return message.weightBytes()
                + message.bytesAddedBy(ObjectJson.frame(message.id(), "ann", contents.structure(), null));
    }
}
