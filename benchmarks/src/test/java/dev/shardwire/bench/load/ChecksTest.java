package dev.shardwire.bench.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.shardwire.testkit.TestJson;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChecksTest {
    private static final Payloads EVENTS = Payloads.events();

    private final Tally tally = new Tally();

    @ParameterizedTest
    @ValueSource(longs = {0, 1, 3})
    void aRepeatOrAHoleFailsTheRun(long afterTwoInOrder) {
        receive(event(0));
        receive(event(1));

        assertThatIllegalStateException()
                .isThrownBy(() -> receive(event(afterTwoInOrder)))
                .withMessageContaining("when 2 was due");
    }

    @Test
    void anyChangedByteFailsTheRun() {
        for (int i = 0; i < EVENTS.length(0); i++) {
            Bytes changed = event(0);
            changed.array()[i] ^= 0x40;
            assertThatIllegalStateException().as("byte %d", i).isThrownBy(() -> receive(changed));
        }
    }

    @Test
    void aMessageCutShortFailsTheRun() {
        assertThatIllegalStateException().isThrownBy(() -> EVENTS.check(event(0).array(), 0, 127, tally));
    }

    @Test
    void aLaneWaitsForItsSlowestReceiverAndForConfirmations() {
        var slow = new Tally();
        var confirmations = new Tally();
        var lane = new Lane((first, count) -> {}, List.of(tally, slow), List.of(confirmations));
        lane.send(1);

        for (Tally receiver : List.of(tally, slow, confirmations)) {
            assertThat(lane.inFlight()).isOne();
            receiver.arrived(0);
        }
        assertThat(lane.inFlight()).isZero();
    }

    @Test
    void aMessageThatWasNeverSentFailsTheRun() {
        tally.arrived(0);

        assertThatIllegalStateException().isThrownBy(new Lane((first, count) -> {}, tally)::inFlight);
    }

    @Test
    void stampsAreFoundAmongBinaryBytes() {
        Bytes received =
                new Bytes().addByte('#').addByte(0xA3).add(event(0)).add("\"#").add(event(1));

        Payloads.stampsInto(tally).read(received.array(), 0, received.size());

        assertThat(tally.count()).isEqualTo(2);
    }

    @Test
    void payloadsAreVariedJsonOfTheStatedSize() {
        assertDocuments(EVENTS, 128);
        assertDocuments(Payloads.profiles(), 2048);
    }

    private static void assertDocuments(Payloads payloads, int sizeBytes) {
        Set<String> unstamped = new HashSet<>();
        for (int number = 0; number < 200; number++) {
            var document = new Bytes();
            payloads.write(number, document);
            String text = new String(document.array(), 0, document.size(), StandardCharsets.UTF_8);
            assertThat(document.size()).isEqualTo(sizeBytes);
            assertThat(TestJson.parse(text).path("n").asString()).isEqualTo("#%010d", number);
            unstamped.add(text.replaceFirst("#\\d+", ""));
        }
        assertThat(unstamped).hasSize(200);
    }

    private static Bytes event(long number) {
        var bytes = new Bytes();
        EVENTS.write(number, bytes);
        return bytes;
    }

    private void receive(Bytes bytes) {
        EVENTS.check(bytes.array(), 0, bytes.size(), tally);
    }
}
