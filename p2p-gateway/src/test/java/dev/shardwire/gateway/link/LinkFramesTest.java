package dev.shardwire.gateway.link;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.gateway.communication.Interface;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.delivery.Contents;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.delivery.Rights;
import dev.shardwire.gateway.delivery.Stamp;
import dev.shardwire.gateway.message.MessageIds;
import dev.shardwire.gateway.packet.Packets;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import dev.shardwire.wire.json.RawJson;
import org.junit.jupiter.api.Test;

class LinkFramesTest {
    private static final StructureLayer LAYER = new StructureLayer(Limits.DEFAULT);
    private static final String JSON = "{\"z\": null, \"a\": [0.10, \"é ^\"]}";
    private static final Structure NOTE = new Structure("NOTE", RawJson.parse(JSON));

    @Test
    void aJsonPeersValueCrossesAsItCame() {
        Frame frame = frameOf(Contents.of(NOTE, LAYER));

        LinkFrames.Delivery delivery = frame.asWithoutData(LinkFrames.Delivery.class);
        assertThat(frame.type()).isEqualTo("object");
        assertThat(frame.raw("data")).hasToString(JSON);
        assertThat(delivery.value().bytes()).isEqualTo(LAYER.wrap(NOTE).bytes().length);
        assertThat(delivery.packets()).isNull();
    }

    @Test
    void aPacketPeersPacketsCrossAsTheyCame() {
        Packets packets = LAYER.wrap(NOTE).cut(MessageIds.FIRST);

        Frame frame = frameOf(new Contents.AsPackets(packets, LAYER));

        assertThat(frame.type()).isEqualTo("packets");
        assertThat(frame.as(LinkFrames.Delivery.class).packets()).containsExactlyElementsOf(packets.toBytes());
    }

    private static Frame frameOf(Contents contents) {
        Envelope envelope = new Envelope("ann", "bo", Priority.BULK, Interface.NETWORK, null, null, Rights.PLAYER);
        var message = new PeerMessage("g-1", envelope, MessageIds.FIRST, contents, new Stamp(1, 1));
        return Frames.trusted(LinkFrames.of(message)).single();
    }
}
