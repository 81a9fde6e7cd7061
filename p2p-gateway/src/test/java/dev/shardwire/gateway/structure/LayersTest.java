package dev.shardwire.gateway.structure;

import static dev.shardwire.gateway.Vectors.assertSameJson;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.gateway.RandomValues;
import dev.shardwire.gateway.Vectors;
import dev.shardwire.gateway.communication.PacketFrame;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.message.MessageIds;
import dev.shardwire.gateway.message.Serialized;
import dev.shardwire.gateway.packet.Bags;
import dev.shardwire.gateway.packet.Packet;
import dev.shardwire.gateway.packet.Packets;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** All four layers together, down and up again. */
class LayersTest {
    private final StructureLayer structures = new StructureLayer(Limits.DEFAULT);
    private final Bags bags =
            new Bags(new Bags.Caps(8, 1 << 20, 1 << 20, Duration.ofMinutes(1)), Serialized::isOpenedBy, (bag, why) -> {
                throw why;
            });

    static Stream<Named<Frame>> recordings() {
        return Vectors.cases("trp-packets.jsonl");
    }

    @ParameterizedTest
    @MethodSource("recordings")
    void theOriginalsPacketsGiveItsValueAndWeWriteTheSameMessage(Frame vector) {
        List<byte[]> recorded = List.of(vector.get("packets", byte[][].class, null));
        Packets whole = collect(recorded);
        Structure read = structures.unwrap(Serialized.join(whole));
        assertThat(read.prefix()).isEqualTo(vector.text("prefix"));
        assertSameJson(read.data().bytes(), vector.raw("data").bytes());
        assertThat(whole.toList()).map(Packet::toBytes).containsExactlyElementsOf(recorded);

        Serialized written = structures.wrap(new Structure(vector.text("prefix"), vector.raw("data")));
        assertThat(written.bytes()).isEqualTo(whole.joined());
        assertThat(written.cut(whole.id()).toList()).allMatch(packet -> packet.length() <= 245);
    }

    @Test
    void idsFollowTheOriginalsAndSkipThoseInFlightWhenTheyWrap() {
        MessageIds ids = new MessageIds();
        recordings()
                .forEach(vector -> assertThat(ids.next())
                        .isEqualTo(Packet.parse(vector.getPayload().get("packets", byte[][].class, null)[0])
                                .id()));
        IntStream.rangeClosed(1, 31).forEach(second -> ids.hold(Packet.id(1, second)));
        ids.release(Packet.id(1, 31));
        Set<Integer> seen = new HashSet<>();
        for (int i = 0; i < 2 * MessageIds.COUNT; i++) {
            seen.add(ids.next());
        }
        assertThat(seen).hasSize(MessageIds.COUNT - 30).allMatch(id -> id > Packet.id(1, 30) && (id & 0xFF) != 0);
    }

    @Test
    void anyJsonValueArrivesEqual() {
        RandomValues values = new RandomValues(3);
        for (int i = 0; i < 5_000; i++) {
            assertSurvives(values.json(4));
        }
    }

    @Test
    void anyLuaValueArrivesEqualWithoutANote() {
        RandomValues values = new RandomValues(4);
        for (int i = 0; i < 1_500; i++) {
            Serialized message = assertSurvives(values.lua(3));
            assertThat(new String(message.bytes(), UTF_8)).doesNotContain("^tjson");
        }
    }

    @Test
    void charactersEscapesAndCodesSurviveACutAtEveryByte() {
        String tail = "é霧🦉 ^~\\u001e^1\",0.3333333333333333,true,null,{\"$bytes\":\"/wA=\"},[]]";
        for (int padding = 0; padding <= Serialized.PIECE_BYTES; padding++) {
            assertSurvives("[\"" + "x".repeat(padding) + tail);
        }
    }

    @Test
    void aMessageWithoutItsStartOrWithoutAPrefixIsMalformed() {
        byte[] whole = structures
                .wrap(new Structure("P", RawJson.of(List.of("a".repeat(300), List.of("b"), "^1"))))
                .bytes();
        for (int from = 1; from < whole.length; from++) {
            Serialized rest = new Serialized(Arrays.copyOfRange(whole, from, whole.length));
            assertThatThrownBy(() -> structures.unwrap(rest)).hasMessageStartingWith("malformed");
        }
        for (String text : List.of("^1^Sx^^", "^1^T^t^^", "^1^T^N1^N5^N2^Sx^t^^")) {
            assertThatThrownBy(() -> structures.unwrap(new Serialized(text.getBytes(UTF_8))))
                    .hasMessageStartingWith("malformed");
        }
    }

    @Test
    void anEmptyKeySurvivesWhereverTheWritersBufferEnds() {
        for (int ones = 0; ones < 200; ones++) {
            assertSurvives("[" + "1,".repeat(ones) + "{\"\":1}]");
            assertSurvives("[" + "1,".repeat(ones) + "{\"\":null}]");
        }
    }

    private Serialized assertSurvives(String json) {
        Serialized message = structures.wrap(new Structure("préfixe ^", RawJson.parse(json)));
        List<byte[]> received = message.cut(MessageIds.FIRST).toList().stream()
                .map(packet -> new PacketFrame(Priority.BULK, "Éowyn", packet.toBytes()).toBytes())
                .map(frame -> PacketFrame.parse(frame).packet())
                .toList();
        Structure arrived = structures.unwrap(Serialized.join(collect(received)));
        assertThat(arrived.prefix()).isEqualTo("préfixe ^");
        assertSameJson(arrived.data().bytes(), json.getBytes(UTF_8));
        return message;
    }

    private Packets collect(List<byte[]> packets) {
        Packets whole = null;
        for (byte[] packet : packets) {
            assertThat(whole).isNull();
            whole = bags.add("target", Packet.parse(packet), 0);
        }
        return whole;
    }
}
