package dev.shardwire.bus.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.api.JsonEncoder;
import dev.shardwire.bus.log.Batch;
import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.json.RawJson;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class OutgoingMessageTest {
    private static final Epoch FIRST = Epoch.of(1, 1);
    private static final Epoch SECOND = Epoch.of(2, 2);

    @Test
    void eachKindOfOutletGetsItsOwnEncodingWhichIsMadeOnce() {
        List<String> made = new ArrayList<>();
        List<String> kinds = List.of("json", "mqtt", "third");
        List<OutgoingMessage.Encoder<String>> encoders = kinds.stream()
                .<OutgoingMessage.Encoder<String>>map(kind -> (batch, index) -> {
                    made.add(kind);
                    return kind;
                })
                .toList();
        NumberedBatch batch = twoMessages(FIRST, 7, "t");

        for (int round = 0; round < 3; round++) {
            assertThat(encoders.stream().map(batch.outgoing(1)::encodedBy)).isEqualTo(kinds);
        }
        assertThat(made).isEqualTo(kinds);
    }

    @Test
    void jsonKeepsNothingOfTheMessageBeforeWhenTheEntryTheEpochOrTheTopicChanges() {
        JsonEncoder encoder = new JsonEncoder();
        String expected = """
                "id":"%s.%d.1","cursor":"%s.%d.1","topic":"%s","sender":"/A","size":0,"data":null}""";

        assertThat(json(twoMessages(FIRST, 7, "t"), encoder))
                .isEqualTo(expected.formatted(FIRST.text(), 7, FIRST.text(), 7, "t"));
        assertThat(json(twoMessages(FIRST, 8, "u"), encoder))
                .isEqualTo(expected.formatted(FIRST.text(), 8, FIRST.text(), 8, "u"));
        assertThat(json(twoMessages(SECOND, 8, "u"), encoder))
                .isEqualTo(expected.formatted(FIRST.text(), 8, SECOND.text(), 8, "u"));
    }

    private static String json(NumberedBatch batch, JsonEncoder encoder) {
        List<byte[]> parts = new ArrayList<>();
        batch.outgoing(1).encodedBy(encoder).addTo(parts, new byte[0]);
        return parts.stream()
                .map(part -> new String(part, StandardCharsets.UTF_8))
                .collect(Collectors.joining());
    }

    /** Written in the first epoch, and read in this one. */
    private static NumberedBatch twoMessages(Epoch epoch, long entry, String topic) {
        BusPath bus = BusPath.root("A");
        Envelope envelope = new Envelope(topic, bus, 0, new Audience.Subtree(bus));
        Batch batch = new Batch(0);
        batch.add(new LoggedMessage(envelope, RawJson.NULL.bytes()));
        batch.add(new LoggedMessage(envelope, RawJson.NULL.bytes()));
        return new NumberedBatch(epoch, FIRST, entry, batch, 0);
    }
}
