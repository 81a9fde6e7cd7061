package dev.shardwire.system.contract;

import static dev.shardwire.system.contract.Stage.CAP;
import static dev.shardwire.system.contract.Stage.HOSTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.EventStream;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.TestSocket;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Ten times as much as a service will keep, of everything that it keeps. */
abstract class TenfoldCaps extends TenfoldLimits {
    private static final String LARGE = "\"" + "x".repeat(MIB - 1024) + "\"";
    private static final List<String> CROWD =
            IntStream.range(0, 10_000).mapToObj(i -> "name-" + i).toList();

    TenfoldCaps(Stage stage) {
        super(stage);
    }

    @Test
    void watchedServices() {
        Channel channel = stage.channel(Jar.NAMING, "/v1/ws");
        try (TestSocket socket = stage.open(channel, stage.tokenForEverything(), "hello")) {
            assertThat(socket.request(Map.of("type", "hello", "watch", CROWD))
                            .path("code")
                            .asString(""))
                    .isEqualTo("bad-request");
        }
    }

    @Test
    void entries() {
        try (TestSocket socket = open(Jar.NAMING, "/v1/ws")) {
            assertCapped(socket, 10 * CAP, "too-many", i -> """
                    "type":"register","service":"crowd","id":"%d","addresses":["a:1"]""".formatted(i));
        }
        ContractIT.SOON.until(() -> stage.http(Jar.NAMING)
                .get("/v1/services/crowd")
                .json()
                .path("instances")
                .isEmpty());
    }

    @Test
    void busesAndSubscriptions() {
        try (TestSocket socket = open(Jar.BUS, "/v1/ws")) {
            assertCapped(socket, 10 * CAP, "too-many", i -> """
                    "type":"subscribe","sub":"%d","bus":"/ship","pattern":"quiet\"""".formatted(i));
        }
        Http http = stage.http(Jar.BUS);
        assertThat(statuses(2 * CAP, i -> http.post("/v1/buses", Map.of("path", "/ship/" + i + "/d".repeat(49)))))
                .containsExactlyInAnyOrder(201, 429);
    }

    @Test
    void hostedPeers() {
        Http http = stage.http(Jar.GATEWAY);
        assertThat(statuses(10 * CAP, i -> http.put("/v1/peers/crowd-" + i, "{}")))
                .containsExactlyInAnyOrder(201, 429);
        statuses(CAP, i -> http.delete("/v1/peers/crowd-" + i));
    }

    @Test
    void prefixesGroupsAndIgnoredPeers() {
        try (TestSocket socket = open(Jar.GATEWAY, "/v1/ws")) {
            assertCapped(socket, 256, "too-many", "\"type\":\"listen\",\"prefix\":\"%d\""::formatted);
            assertThat(socket.request(Map.of("type", "ignore", "peers", CROWD))
                            .path("code")
                            .asString(""))
                    .isEqualTo("too-many");
            statuses(640, i -> stage.http(Jar.BUS).post("/v1/buses", Map.of("path", "/ship/" + i)));
            assertCapped(socket, 64, "too-many", "\"type\":\"join\",\"bus\":\"/ship/%d\""::formatted);
        }
    }

    @Test
    void sockets() {
        List<TestSocket> accepted = new ArrayList<>();
        for (int i = 0; i < 10 * CAP; i++) {
            try {
                accepted.add(stage.http(Jar.BUS).socket("/v1/ws"));
            } catch (TestSocket.Refused refused) {
                refused.reply().expect(429);
            }
        }
        accepted.forEach(TestSocket::close);
        assertThat(accepted).hasSizeBetween(CAP / 2, CAP);
    }

    @Test
    void messagesInAnInbox() {
        try (TestSocket socket = open(Jar.GATEWAY, "/v1/ws")) {
            assertCapped(socket, 10 * CAP, "inbox-full", i -> """
                    "type":"send","target":"%s","prefix":"P","data":%d""".formatted(HOSTED, i));
        }
    }

    @Test
    void bytesInAnInbox() {
        try (TestSocket socket = open(Jar.GATEWAY, "/v1/ws")) {
            String send = largeSendTo(HOSTED);
            assertThat(Stream.generate(() -> socket.request(send).path("code").asString("ok"))
                            .limit(160)
                            .distinct())
                    .containsExactly("ok", "inbox-full");
        }
    }

    @Test
    void aSendersQueue() {
        Channel channel = stage.channel(Jar.GATEWAY, "/v1/ws");
        try (TestSocket socket = stage.connect(channel, stage.http(Jar.GATEWAY), "/v1/ws?throttle=wow&peer=slow")) {
            for (int i = 0; i < 80; i++) {
                socket.send(largeSendTo(HOSTED));
            }
            assertThat(socket.await("error", 70))
                    .allMatch(error -> error.path("code").asString().equals("queue-full"));
        }
    }

    @Test
    void bagsThatNeverEnd() {
        try (TestSocket socket = open(Jar.GATEWAY, "/v1/packets")) {
            sendUntilClosed(() ->
                    IntStream.range(0, 2_560).forEach(bag -> socket.sendBinary(PacketFrames.fullPieceTo(HOSTED, bag))));
            assertThat(socket.await("error").path("code").asString()).isEqualTo("bags-full");
        }
    }

    @Test
    void aReceiverThatReadsNothing() {
        Http http = stage.http(Jar.GATEWAY);
        TestSocket deaf = http.socket("/v1/ws?listen=P&peer=deaf");
        deaf.await("ready");
        deaf.stopReading();
        try (TestSocket socket = open(Jar.GATEWAY, "/v1/ws")) {
            for (int i = 0; i < 160; i++) {
                socket.send(largeSendTo("deaf"));
            }
            assertThat(socket.await("error", 100))
                    .allMatch(error -> error.path("code").asString().equals("queue-full"));
            assertThat(stage.service(Jar.GATEWAY).metric("shardwire_dropped_total", "reason", "queue-full"))
                    .isPositive();
        } finally {
            deaf.abort();
        }
    }

    @Test
    void feedsOfAnInboxThatReadNothing() throws IOException {
        Http http = stage.http(Jar.GATEWAY);
        String inbox = "/v1/peers/" + HOSTED + "/inbox";
        // Twice what the kernel buffers for a connection.
        int largeMessages = 8;
        http.put("/v1/peers/other", "{}").expect(201);
        try (TestSocket socket = open(Jar.GATEWAY, "/v1/ws")) {
            IntStream.range(0, largeMessages).forEach(i -> socket.ok(largeSendTo(HOSTED)));
            socket.ok(Map.of("type", "send", "target", HOSTED, "prefix", "SMALL", "data", 1));
            socket.ok(largeSendTo("other"));
        }
        List<Socket> deaf = new ArrayList<>();
        try {
            for (int i = 0; i < 10; i++) {
                deaf.add(streamUnread(inbox));
            }
            ContractIT.SOON.until(() -> http.get(inbox).status() == 503);
            assertThat(http.get(inbox + "?prefix=SMALL").expect(200).json().path("messages"))
                    .hasSize(1);
            assertThat(http.get("/v1/peers/other/inbox").expect(200).json().path("messages"))
                    .hasSize(1);

            CompletableFuture<Reply> poll = http.sendAsync("GET", inbox + "?wait=15", null);
            try (EventStream stream = http.events(inbox)) {
                closeAll(deaf);
                assertThat(poll.join().expect(200).json().path("messages")).hasSize(1);
                assertThat(Stream.generate(stream::next)
                                .flatMap(event -> event.json().path("messages").valueStream())
                                .map(message -> message.path("prefix").asString())
                                .takeWhile(prefix -> !prefix.equals("SMALL")))
                        .hasSize(largeMessages);
            }
        } finally {
            closeAll(deaf);
            http.delete("/v1/peers/other");
        }
    }

    private Socket streamUnread(String path) throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(4096);
        socket.connect(new InetSocketAddress(
                InetAddress.getLoopbackAddress(), stage.service(Jar.GATEWAY).port()));
        String request = "GET " + URI.create(path).toASCIIString() + " HTTP/1.1\r\nHost: localhost\r\n"
                + "Accept: text/event-stream\r\nAuthorization: Bearer " + stage.tokenForEverything() + "\r\n\r\n";
        socket.getOutputStream().write(request.getBytes(UTF_8));
        return socket;
    }

    private static void closeAll(List<Socket> sockets) throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    /** Sends ten times {@code cap} frames, each made of these fields, without waiting in between. */
    private static void assertCapped(TestSocket socket, int cap, String code, IntFunction<String> fields) {
        for (int first = 0; first < 10 * cap; first += cap) {
            socket.send(IntStream.range(first, first + cap)
                    .mapToObj(i -> "{\"ref\":" + i + "," + fields.apply(i) + "}")
                    .collect(Collectors.joining(",", "[", "]")));
        }
        Map<String, Long> answers = Stream.generate(() -> socket.await(frame -> frame.has("ref")))
                .limit(10L * cap)
                .collect(Collectors.groupingBy(answer -> answer.path("code").asString("ok"), Collectors.counting()));
        assertThat(answers).containsOnlyKeys("ok", code);
        assertThat(answers.get("ok")).isBetween(cap / 2L, (long) cap);
    }

    private static String largeSendTo(String target) {
        return "{\"type\":\"send\",\"target\":\"" + target + "\",\"prefix\":\"P\",\"data\":" + LARGE + "}";
    }

    private static Set<Integer> statuses(int count, IntFunction<Reply> request) {
        return IntStream.range(0, count).mapToObj(request).map(Reply::status).collect(Collectors.toSet());
    }

    private TestSocket open(Jar jar, String path) {
        return stage.open(stage.channel(jar, path), stage.tokenForEverything(), "ping");
    }
}
