package dev.shardwire.bus.mqtt.packet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.server.web.request.Uploads;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.memory.MemoryBudget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.netty.NettyPipeline;

/** Feeds a connection's handlers seeded streams of packets, whole and damaged, cut at random places. */
class PacketFuzzTest {
    private static final Limits LIMITS = new Limits(4096, 100, 128);

    private static final List<String> VERSION_5 = List.of(
            "10 2b 0004 4d515454 05 ce 003c 08 1100000001 210002 0001 61 05 1800000001 0001 77 0002 6869 0002 2f62 0002 7077",
            "32 1f 0003 612f62 0001 15 230001 0101 0200000009 260001 6b 0001 76 080001 72 7b7d",
            "30 07 0000 03 230001 ff",
            "82 18 0002 02 0b07 0003 612f23 2d 000a 2473686172652f672f2b 01",
            "a2 08 0003 00 0003 612f2b",
            "40 02 0001",
            "50 08 0001 80 04 1f0001 78",
            "62 03 0001 92",
            "c0 00",
            "e0 07 04 05 1100000005");

    private static final List<String> VERSION_3 = List.of(
            "10 0d 0004 4d515454 04 02 003c 0001 61",
            "35 09 0003 612f62 0001 6869",
            "82 08 0002 0003 612f23 02",
            "a2 07 0003 0003 612f2b",
            "70 02 0001",
            "c0 00",
            "e0 00");

    private final Random random = new Random(18);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void wholePacketsAreReadWhereverTheyAreCut(boolean isVersion5) {
        List<String> packets = isVersion5 ? VERSION_5 : VERSION_3;
        for (int i = 0; i < 200; i++) {
            assertThat(read(bytesOf(packets)))
                    .hasSameSizeAs(packets)
                    .noneMatch(Packet.Broken.class::isInstance)
                    .last()
                    .isInstanceOf(Packet.Disconnect.class);
        }
    }

    @Test
    void aDamagedStreamGivesPacketsAndAtMostOneRefusalAsItsLastHoweverItIsCut() {
        Set<Reason> reasons = EnumSet.noneOf(Reason.class);
        for (int i = 0; i < 5000; i++) {
            byte[] bytes = bytesOf(i % 3 == 0 ? VERSION_3 : VERSION_5);
            for (int flips = 1 + random.nextInt(3); flips > 0; flips--) {
                bytes[random.nextInt(bytes.length)] ^=
                        (byte) (random.nextBoolean() ? 1 << random.nextInt(8) : random.nextInt(256));
            }
            List<Packet> packets = read(bytes);

            assertThat(kindsOf(read(bytes))).as(HexFormat.of().formatHex(bytes)).isEqualTo(kindsOf(packets));
            for (int at = 0; at < packets.size(); at++) {
                assertThat(packets.get(at) instanceof Packet.Connect)
                        .isEqualTo(at == 0 && !(packets.get(at) instanceof Packet.Broken));
                if (packets.get(at) instanceof Packet.Broken broken) {
                    assertThat(at).isEqualTo(packets.size() - 1);
                    reasons.add(broken.why().reason());
                }
            }
        }
        assertThat(reasons)
                .contains(
                        Reason.MALFORMED_PACKET,
                        Reason.PROTOCOL_ERROR,
                        Reason.PACKET_TOO_LARGE,
                        Reason.UNSUPPORTED_PROTOCOL_VERSION,
                        Reason.TOPIC_ALIAS_INVALID);
    }

    @ParameterizedTest
    @CsvSource({
        "30 8120,                    PACKET_TOO_LARGE",
        "30 ffffffff,                MALFORMED_PACKET",
        "c0 8000,                    MALFORMED_PACKET",
        "c0 01 00,                   MALFORMED_PACKET",
        "30 03 7fff 61,              MALFORMED_PACKET",
        "30 05 0001 61 7f 01,        MALFORMED_PACKET",
        "38 04 0001 61 00,           MALFORMED_PACKET",
        "32 06 0001 61 0000 00,      MALFORMED_PACKET",
        "30 04 0001 00 00,           MALFORMED_PACKET",
        "30 06 0003 eda080 00,       MALFORMED_PACKET",
        "82 07 0001 00 0001 61 40,   MALFORMED_PACKET",
        "30 06 0001 61 02 0b01,      PROTOCOL_ERROR",
        "30 06 0001 61 02 0102,      PROTOCOL_ERROR",
        "30 08 0001 61 04 080001 23, PROTOCOL_ERROR",
        "82 03 0001 00,              PROTOCOL_ERROR",
        "82 09 0001 02 0b00 0001 61 00, PROTOCOL_ERROR",
        "20 03 00 00 00,             PROTOCOL_ERROR",
        "f0 00,                      PROTOCOL_ERROR",
        "30 07 0001 61 03 230000,    TOPIC_ALIAS_INVALID",
    })
    void aBadPacketIsRefusedWithoutWaitingForMore(String hex, Reason reason) {
        assertThat(kindsOf(read(bytesOf(List.of(VERSION_5.get(0), hex))))).containsExactly("Connect", reason.name());
    }

    @Test
    void aFloodBehindTheConnectStaysBytesUntilTheLogin() {
        assertThat(read(bytesOf(List.of(VERSION_5.get(0), "c000".repeat(10_000)))))
                .hasSize(256);
    }

    @Test
    void aSubscribeWithMoreFiltersThanASessionMayHaveIsRefusedUnread() {
        assertThat(kindsOf(read(bytesOf(List.of(VERSION_5.get(0), "82 a71f 0001 00", "00016100".repeat(1001))))))
                .containsExactly("Connect", "QUOTA_EXCEEDED");
    }

    private static List<String> kindsOf(List<Packet> packets) {
        return packets.stream()
                .map(packet -> packet instanceof Packet.Broken broken
                        ? broken.why().reason().name()
                        : packet.getClass().getSimpleName())
                .toList();
    }

    private static byte[] bytesOf(List<String> packets) {
        return HexFormat.of().parseHex(String.join("", packets).replace(" ", ""));
    }

    /** Fails if the handlers close the channel, as they do on an unexpected exception, or keep any buffer. */
    private List<Packet> read(byte[] bytes) {
        List<Packet> packets = new ArrayList<>();
        var channel = new EmbeddedChannel();
        channel.pipeline().addLast(NettyPipeline.ReactiveBridge, new ChannelInboundHandlerAdapter());
        var uploads = new Uploads(new MemoryBudget(1 << 20, pool -> {}), LIMITS);
        new MqttSocket(channel, false, LIMITS, uploads, socket -> new MqttSocket.Listener() {
            @Override
            public void onPackets(List<Packet> arrived, int size) {
                packets.addAll(arrived);
            }

            @Override
            public void onFault(MqttRefusal why) {
                throw why;
            }
        });
        List<ByteBuf> pieces = new ArrayList<>();
        for (int at = 0; at < bytes.length; ) {
            int length = Math.min(bytes.length - at, 1 + random.nextInt(random.nextBoolean() ? 4 : 200));
            pieces.add(Unpooled.copiedBuffer(bytes, at, length));
            channel.writeInbound(pieces.get(pieces.size() - 1));
            at += length;
        }
        List<Packet> read = List.copyOf(packets);
        assertThat(channel.isOpen()).as(() -> HexFormat.of().formatHex(bytes)).isTrue();
        channel.finishAndReleaseAll();
        assertThat(pieces).allMatch(piece -> piece.refCnt() == 0);
        return read;
    }
}
