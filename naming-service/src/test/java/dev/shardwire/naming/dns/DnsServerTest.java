package dev.shardwire.naming.dns;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.TestDetails;
import dev.shardwire.testkit.Ports;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** What {@code dig} cannot show. The system tests use the real clients. */
class DnsServerTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    /** Id 7, one question: {@code zone.service.consul}, type A. */
    private static final byte[] QUERY = "\0\7\1\0\0\1\0\0\0\0\0\0\4zone\7service\6consul\0\0\1\0\1".getBytes(US_ASCII);

    private final Pool memory = new MemoryBudget(0, pool -> {}).pool("dns", 64 << 10);

    @AutoClose
    private final DnsServer server = new DnsServer(memory, new SimpleMeterRegistry());

    private Mono<List<Instance>> instances = Mono.just(List.of(new Instance(
            TestDetails.of(Registration.of("zone", "1", "10.0.0.7:7000"), 0), null, new Cursor("e", 1), null, false)));

    @Test
    void aBusyPortIsNamedWithItsProtocol() throws IOException {
        try (DatagramSocket other = new DatagramSocket(0, LOOPBACK)) {
            assertThatThrownBy(() ->
                            server.listen(new InetSocketAddress(LOOPBACK, other.getLocalPort()), thread -> zone(false)))
                    .hasMessageContainingAll(
                            "shardwire.dns.port", "UDP at 127.0.0.1:" + other.getLocalPort(), "choose another port");
        }
    }

    @Test
    void damagedPacketsAndResponsesStopNothingAndKeepNoMemory() throws IOException {
        int port = listen();
        Random random = new Random(1);
        try (DatagramSocket careless = new DatagramSocket(0, LOOPBACK);
                DatagramSocket client = new DatagramSocket(0, LOOPBACK)) {
            client.setSoTimeout(10_000);
            byte[] response = QUERY.clone();
            response[1] = 8;
            response[2] |= (byte) 0x80;
            for (int i = 0; i < 300; i++) {
                byte[] damaged = QUERY.clone();
                damaged[random.nextInt(damaged.length)] = (byte) random.nextInt(256);
                careless.send(new DatagramPacket(
                        damaged, i % 5 == 0 ? random.nextInt(damaged.length) : damaged.length, LOOPBACK, port));
                client.send(new DatagramPacket(response, response.length, LOOPBACK, port));
                client.send(new DatagramPacket(QUERY, QUERY.length, LOOPBACK, port));

                DatagramPacket answer = new DatagramPacket(new byte[512], 512);
                client.receive(answer);
                assertThat(Arrays.copyOf(answer.getData(), answer.getLength()))
                        .startsWith(0, 7)
                        .endsWith(10, 0, 0, 7);
            }
        }
        await().pollDelay(Duration.ZERO).until(() -> memory.usedBytes() == 0);
    }

    @Test
    void oneAddressGetsOnlyItsShareOfConnections() throws IOException {
        int port = listen();
        List<Socket> held = new ArrayList<>();
        try {
            for (int i = 0; i < 8; i++) {
                held.add(new Socket(LOOPBACK, port));
            }
            held.get(7).setSoTimeout(5_000);

            assertThat(held.get(7).getInputStream().read()).isEqualTo(-1);
            assertThat(memory.hasRoom("another address", 8_192)).isTrue();
        } finally {
            for (Socket socket : held) {
                socket.close();
            }
        }
        await().pollDelay(Duration.ZERO).until(() -> memory.usedBytes() == 0);
    }

    @Test
    void withoutAListTokenModeAnswersForNothingAndAnUnloadedReplicaDeniesNothing() {
        var query = new Query(
                1, 0, false, new Query.Question("zone.service.consul.", Response.A, Response.INTERNET), List.of());

        assertThat(zone(true).answer(query, 512).block().outcome()).isEqualTo(Outcome.REFUSED);
        instances = Mono.error(Refusal.unavailable("Not loaded."));
        assertThat(zone(false).answer(query, 512).block().outcome()).isEqualTo(Outcome.FAILED);
    }

    @Test
    void aListedNameIsLookedUpExactlyAsItIsListed() {
        List<String> lookups = new ArrayList<>();
        var query = new Query(
                1, 0, false, new Query.Question("zONe.service.consul.", Response.A, Response.INTERNET), List.of());

        for (List<String> listed : List.of(List.of("zone"), List.of("Zone"), List.of("Zone", "zone"), List.of("*"))) {
            Zone zone = new Zone(new DnsSettings(null, "consul", listed), true, 1 << 20, (service, isExact) -> {
                lookups.add((isExact ? "exactly " : "any ") + service);
                return instances;
            });
            zone.answer(query, 512).block();
        }

        assertThat(lookups).containsExactly("exactly zone", "exactly Zone", "exactly zone", "any zone");
    }

    private int listen() {
        int port = Ports.free();
        server.listen(new InetSocketAddress(LOOPBACK, port), thread -> zone(false));
        return port;
    }

    private Zone zone(boolean isTokenMode) {
        return new Zone(
                new DnsSettings(null, ".Consul.", List.of()), isTokenMode, 1 << 20, (service, isExact) -> instances);
    }
}
