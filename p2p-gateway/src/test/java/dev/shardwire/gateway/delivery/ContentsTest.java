package dev.shardwire.gateway.delivery;

import static dev.shardwire.gateway.Vectors.assertSameJson;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.gateway.RandomValues;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.delivery.MessageStatus.State;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import java.io.ByteArrayOutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class ContentsTest {
    private static final String PREFIX = "pré \"fixe\\^";

    private final StructureLayer layer = new StructureLayer(new Limits(4096, 6, 128));

    @Test
    void aValueIsChargedAsItsMessageWhetherOrNotThatIsWritten() {
        RandomValues values = new RandomValues(5);

        for (int i = 0; i < 20_000; i++) {
            String json = (i % 2 == 0 ? values.json(2) : values.lua(1)).replace('\n', ' ');
            Contents contents = contentsOf(i % 3 == 0 ? json : json.replaceAll("\\\\u[0-9a-f]{4}", "\\\\/\\\\t"));
            assertThat(contents.cut().messageBytes())
                    .as(json)
                    .isEqualTo(contents.serialized().bytes().length);
            assertSameJson(
                    layer.unwrap(contents.serialized()).data().bytes(),
                    contents.structure().data().bytes());
        }
    }

    @Test
    void theIndexesOfALongArrayCount() {
        for (int length = 1; length < 120; length++) {
            Contents contents = contentsOf("[" + "{},".repeat(length) + "[ ]]");

            assertThat(contents.serialized().bytes()).hasSize(contents.cut().messageBytes());
        }
    }

    @Test
    void whatCannotBeSerializedIsRefusedAtOnce() {
        int room = 4096 - contentsOf("\"\"").cut().messageBytes();
        assertThat(contentsOf('"' + "x".repeat(room) + '"').cut().messageBytes())
                .isEqualTo(4096);
        assertThatThrownBy(() -> contentsOf("\" " + "x".repeat(room - 1) + '"')).hasMessageStartingWith("too-large");
        assertThat(contentsOf("[[[[[[1]]]]]]").structure().data()).hasToString("[[[[[[1]]]]]]");
        assertThatThrownBy(() -> contentsOf("[[[[[[{}]]]]]]")).hasMessageStartingWith("too-deep");
        assertThatThrownBy(() -> contentsOf("{\"\\ud800\":1}")).hasMessageStartingWith("bad-json");
    }

    @Test
    void aValueThatOnlySerializingCanMeasureIsKeptAsItCame() {
        String json = "{\"z\": null, \"a\": [0.10, \"\\u00e9\"]}";
        assertThat(contentsOf(json).structure().data()).hasToString(json);
    }

    @Test
    void neitherLineBreaksNorPaddingReachTheTarget() {
        for (String blank : List.of("\n", "\r", " ".repeat(500))) {
            for (String place : List.of("\\{", "\"a\"", ":", "\\[", "1", ",", "true", "]")) {
                Contents contents = contentsOf("{\"a\":[1,true]}".replaceAll(place, "$0" + blank));
                assertThat(contents.structure().data()).hasToString("{\"a\":[1,true]}");
            }
        }
    }

    @Test
    void namesStayTextInFramesAndAnswers() {
        String name = "É\"\\🦉\n";
        var text = new ByteArrayOutputStream();
        new Outgoing(name, name, new Structure(name, RawJson.NULL), Priority.BULK, new BusPath(name), name)
                .objectFrame("")
                .forEach(text::writeBytes);
        Frame frame = Frames.trusted(text.toByteArray()).single();
        assertThat(List.of("id", "sender", "prefix", "group", "replaces"))
                .map(frame::text)
                .containsOnly(name);
        var status = new MessageStatus(name, State.DELIVERED, 3, 2, 700, null, null, null);
        assertThat(new String(status.toJson(), UTF_8)).isEqualTo(new String(Json.bytes(status), UTF_8));
    }

    private Contents contentsOf(String json) {
        return Contents.of(new Structure(PREFIX, new RawJson(json.getBytes(UTF_8))), layer);
    }
}
