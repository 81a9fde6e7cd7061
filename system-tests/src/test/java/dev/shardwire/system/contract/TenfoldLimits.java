package dev.shardwire.system.contract;

import static dev.shardwire.system.contract.Stage.CAP;
import static dev.shardwire.system.contract.Stage.HOSTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.shardwire.system.contract.Operation.Call;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.TestSocket;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Each limit at ten times its size. The services have 256 MiB of heap, and exit if they run out of it. */
abstract class TenfoldLimits {
    private static final int MIB = 1 << 20;
    private static final String HUGE = "\"" + "x".repeat(10 * MIB) + "\"";
    private static final String LARGE = "\"" + "x".repeat(MIB - 1024) + "\"";
    private static final String DEEP = "[".repeat(1_000) + "]".repeat(1_000);
    private static final String LONG_NAME = "n".repeat(1_280);
    private static final List<String> CROWD =
            IntStream.range(0, 10_000).mapToObj(i -> "name-" + i).toList();
    private static final String NAMES =
            "service|id|messageId|session|path|name|bus|a|b|parent|child|within|from|under|topic|pattern|sub|key|prefix|target|sender";

    private final Stage stage;

    TenfoldLimits(Stage stage) {
        this.stage = stage;
    }

    @BeforeEach
    void reset() {
        Stream.of(Jar.values()).forEach(stage::reset);
    }

    @AfterEach
    void everyServiceStillWorks() {
        reset();
        stage.http(Jar.NAMING).get("/v1/services/zone/instances/zone-1").expect(200);
        stage.http(Jar.GATEWAY)
                .post("/v1/peers/" + HOSTED + "/messages", Map.of("target", HOSTED, "prefix", "P", "data", 1))
                .expect(200);
    }

    @TestFactory
    Stream<DynamicTest> sizeNestingAndNamesOfRequests() {
        return stage.operations()
                .map(operation -> dynamicTest(operation.toString(), () -> {
                    Call good = operation.example();
                    Function<Call, Reply> send = call -> call.send(stage.http(operation.jar()));
                    for (String parameter : operation.parameters()) {
                        if (parameter.matches(NAMES)) {
                            assertThat(send.apply(good.with(parameter, LONG_NAME))
                                            .status())
                                    .as("%s with a long %s", operation, parameter)
                                    .isIn(400, 404);
                        }
                    }
                    if (good.body() instanceof JsonNode body) {
                        send.apply(good.withBody("{\"data\":" + HUGE + "}")).expect(413);
                        assertRefused(
                                body,
                                operation.fields(),
                                mutant -> send.apply(good.withBody(mutant)).json());
                    }
                }));
    }

    @TestFactory
    Stream<DynamicTest> nestingAndNamesOfFrames() {
        return stage.channels()
                .flatMap(channel -> channel.textFromClient()
                        .map(message -> dynamicTest(channel + " " + message, () -> {
                            try (TestSocket socket = stage.open(channel, stage.tokenForEverything(), message.type())) {
                                ObjectNode example =
                                        (ObjectNode) message.examples().get(0).deepCopy();
                                List<String> fields = message.fields().stream()
                                        .filter(field -> !field.equals("ref"))
                                        .toList();
                                assertRefused(
                                        example.without("ref"),
                                        fields,
                                        mutant -> socket.send(mutant).await("error"));
                            }
                        })));
    }

    @TestFactory
    Stream<DynamicTest> sizeOfFrames() {
        return stage.channels()
                .map(channel -> dynamicTest(channel.toString(), () -> {
                    // A link's limit is twice a message's.
                    int bytes = channel.path().equals("/v1/link") ? 21 * MIB : 10 * MIB;
                    try (TestSocket socket = stage.open(channel, stage.tokenForEverything(), "ping")) {
                        sendUntilClosed(() -> socket.send("\"" + "x".repeat(bytes) + "\""));
                        assertThat(socket.awaitClose().code()).isEqualTo(1009);
                    }
                }));
    }

    @Test
    void entrySizeAndTreeDepth() {
        var entry = Map.of("addresses", List.of("a:1"), "metadata", Map.of("notes", "x".repeat(160 << 10)));
        stage.http(Jar.NAMING).put("/v1/services/zone/instances/big", entry).expect(413);
        stage.http(Jar.BUS).post("/v1/buses", Map.of("path", "/d".repeat(640))).expect(400);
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

    /** @param answerTo gives the problem or the error frame */
    private static void assertRefused(JsonNode example, List<String> fields, Function<JsonNode, JsonNode> answerTo) {
        for (JsonPointer place : Mutations.places(example, fields)) {
            assertThat(answerTo.apply(Mutations.with(example, place, DEEP))
                            .path("code")
                            .asString(""))
                    .as("a deep %s in %s", place, example)
                    .isEqualTo("too-deep");
            if (place.toString().matches("(/register/0|/message)?/(" + NAMES + ")")) {
                JsonNode answer = answerTo.apply(Mutations.with(example, place, "\"" + LONG_NAME + "\""));
                assertThat(answer.path("status").asInt(0))
                        .as("a long %s in %s: %s", place, example, answer)
                        .isIn(400, 404);
            }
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

    private static void sendUntilClosed(Runnable send) {
        try {
            send.run();
        } catch (UncheckedIOException closedMeanwhile) {
            // What the service said before it closed is what the caller checks.
        }
    }

    private TestSocket open(Jar jar, String path) {
        return stage.open(stage.channel(jar, path), stage.tokenForEverything(), "ping");
    }
}
