package dev.shardwire.bench.mqtt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.shardwire.bench.load.Bytes;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Payloads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HexFormat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MqttSocketTest {
    private static final Payloads EVENTS = Payloads.events();

    private final Loop loop = new Loop();
    private final ServerSocket broker;
    private final MqttSocket socket;

    MqttSocketTest() throws IOException {
        broker = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        socket = new MqttSocket(loop, broker.getLocalPort(), EVENTS, 1);
    }

    @AfterEach
    void close() throws IOException {
        loop.close();
        broker.close();
    }

    @Test
    void aMessageCountsOnceAllOfItIsThereAndOnlyOnce() {
        Bytes packet = publish(EVENTS.bytes(0));
        for (int cut = 1; cut < packet.size(); cut++) {
            assertThat(socket.decode(packet.array(), 0, cut)).isZero();
        }
        assertThat(decode(packet)).isEqualTo(packet.size());
        assertThat(socket.deliveries.count()).isOne();

        assertThatIllegalStateException().isThrownBy(() -> decode(packet)).withMessageContaining("1 was due");
    }

    @Test
    void aChangedPayloadFailsTheRun() {
        byte[] payload = EVENTS.bytes(0);
        payload[100]++;
        assertThatIllegalStateException()
                .isThrownBy(() -> decode(publish(payload)))
                .withMessageContaining("changed");
    }

    @ParameterizedTest
    @CsvSource({
        "a refused connection, 20020005",
        "a lower QoS than was asked for, 9003000100",
        "the second message's acknowledgement first, 40020002",
        "another topic, 32050001780001"
    })
    void aPacketThatIsNotDueFailsTheRun(String what, String hex) {
        assertThatIllegalStateException()
                .as(what)
                .isThrownBy(() -> decode(new Bytes().add(HexFormat.of().parseHex(hex))))
                .withMessageContaining("not due");
    }

    private int decode(Bytes packet) {
        return socket.decode(packet.array(), 0, packet.size());
    }

    private static Bytes publish(byte[] payload) {
        return new Bytes()
                .add(HexFormat.of().parseHex("328f01000b"))
                .add("world/event")
                .addBigEndian(7, 2)
                .add(payload);
    }
}
