package dev.shardwire.system.contract;

import static dev.shardwire.system.contract.Stage.CONNECTED;
import static dev.shardwire.system.contract.Stage.HOSTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.shardwire.system.contract.Channel.Message;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.TestJson;
import dev.shardwire.testkit.TestSocket;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Holds the AsyncAPI documents against what really travels: all that the other tests' sockets received, what the
 * services said to each other through the taps, and a story that brings out every message.
 */
abstract class RealFrames {
    private final Stage stage;
    private final FrameSchemas schemas = new FrameSchemas();
    private final Set<String> seen = new HashSet<>();

    /** One frame for each kind of fault is enough to read. */
    private final Map<String, String> faults = new TreeMap<>();

    RealFrames(Stage stage) {
        this.stage = stage;
    }

    @TestFactory
    Stream<DynamicTest> documentsAreWellFormed() {
        return Stream.of(Jar.values())
                .map(jar -> dynamicTest(jar.module(), () -> {
                    JsonNode document = stage.asyncApi(jar);
                    assertThat(document.path("asyncapi").asString()).matches("3\\.\\d+\\.\\d+");
                    assertThat(document.path("info").propertyNames()).contains("title", "version");
                    assertThat(document.findValuesAsString("$ref"))
                            .allMatch(reference ->
                                    !document.at(reference.substring(1)).isMissingNode());
                    document.path("operations").forEach(RealFrames::assertWellFormed);

                    List<Message> messages = Channel.allOf(jar, document)
                            .flatMap(RealFrames::bothWays)
                            .distinct()
                            .toList();
                    assertThat(messages.stream().map(Message::toString))
                            .containsExactlyInAnyOrderElementsOf(
                                    document.at("/components/messages").propertyNames());
                    messages.forEach(this::assertWellFormed);
                }));
    }

    @Test
    void everyMessageTravelsAndMatchesItsSchema() {
        stage.channels().forEach(this::sendEveryExample);
        contestAnEntry();
        answerCalls();
        crossGateways();
        workOnAJob();
        playAGame();
        moveAGroup();
        loseRedis();

        for (Stage.Opened opened : stage.opened) {
            opened.socket().texts().forEach(text -> check(opened.channel(), false, text));
        }
        for (Tap tap : stage.taps) {
            assertThat(tap.heard()).as("frames to and from %s", tap.service()).isNotEmpty();
            Map<String, Channel> channels = new TreeMap<>();
            tap.heard()
                    .forEach(heard -> check(
                            channels.computeIfAbsent(
                                    heard.path(),
                                    path -> stage.channel(tap.service().jar(), path)),
                            heard.fromClient(),
                            heard.text()));
        }

        assertThat(faults).isEmpty();
        assertThat(stage.channels()
                        .flatMap(channel -> Stream.concat(
                                channel.fromClient().stream().map(message -> key(channel, true, message)),
                                channel.fromServer().stream().map(message -> key(channel, false, message))))
                        .filter(message -> !seen.contains(message)))
                .as("messages that never travelled")
                .isEmpty();
    }

    private static void assertWellFormed(JsonNode operation) {
        assertThat(operation.path("action").asString()).isIn("send", "receive");
        String channel = operation.at("/channel/$ref").asString();
        assertThat(channel).startsWith("#/channels/");
        assertThat(operation.path("messages").findValuesAsString("$ref"))
                .isNotEmpty()
                .allMatch(message -> message.startsWith(channel + "/messages/"));
    }

    private void assertWellFormed(Message message) {
        assertThat(schemas.faultsOfSchema(message)).as("%s", message).isEmpty();
        if (!message.isBinary()) {
            assertThat(message.examples()).as("examples of %s", message).isNotEmpty();
            message.examples()
                    .forEach(example -> assertThat(schemas.faults(message, example))
                            .as("%s", example)
                            .isEmpty());
            assertThat(schemas.faults(message, TestJson.parse("{\"type\":\"other\"}")))
                    .as("%s must fix its type", message)
                    .isNotEmpty();
        }
    }

    /** An example counts only if the service understands it. What it names need not exist. */
    private void sendEveryExample(Channel channel) {
        Stream.of(Jar.values()).forEach(stage::reset);
        channel.textFromClient()
                .forEach(message -> message.examples().forEach(example -> {
                    ObjectNode frame = ((ObjectNode) example.deepCopy()).without("ref");
                    if (frame.has("token")) {
                        frame.put("token", stage.tokenForEverything());
                    }
                    try (TestSocket socket = stage.open(channel, stage.tokenForEverything(), message.type())) {
                        JsonNode answer = socket.request(frame);
                        // Only a running service can make a cursor.
                        if (answer.path("status").asInt(200) == 400 && !frame.has("upTo")) {
                            faults.put(channel + " refuses " + frame, answer.toString());
                        }
                        check(channel, true, frame.toString());
                    }
                }));
    }

    /** The socket also hears a transient message of its own. */
    private void answerCalls() {
        stage.reset(Jar.BUS);
        try (TestSocket socket = stage.open(stage.channel(Jar.BUS, "/v1/ws"), stage.tokenForEverything(), "serve")) {
            socket.ok(Map.of("type", "serve", "sub", "shop", "bus", "/ship"));
            Map<String, ?> call = Map.of("type", "request", "ref", 1, "bus", "/ship", "topic", "buy", "data", 1);
            socket.send(call)
                    .ok(Map.of("type", "reply", "id", socket.await("request").path("id"), "data", 2));
            socket.send(call)
                    .ok(Map.of(
                            "type", "reply", "id", socket.await("request").path("id"), "error", Map.of("code", "no")));
            socket.ok(Map.of("type", "subscribe", "sub", "all", "bus", "/ship"));
            socket.ok(Map.of(
                    "type", "publish", "bus", "/ship", "topic", "pos", "data", 1, "transient", true, "replaces", "me"));
            socket.await("message");
        }
    }

    private void contestAnEntry() {
        Channel channel = stage.channel(Jar.NAMING, "/v1/ws");
        String claim =
                "{\"type\":\"hello\",\"register\":[{\"service\":\"zone\",\"id\":\"2\",\"addresses\":[\"a:1\"]}]}";
        try (TestSocket first = stage.open(channel, stage.tokenForEverything(), "hello")) {
            first.ok(claim);
            stage.http(Jar.NAMING)
                    .patch("/v1/services/zone/instances/2", Map.of("status", "draining"))
                    .expect(200);
            first.await("overridden");
            try (TestSocket second = stage.open(channel, stage.tokenForEverything(), "hello")) {
                second.ok(claim);
                first.await("superseded");
            }
            first.await("vacant");
        }
    }

    private void crossGateways() {
        Channel packets = stage.channel(Jar.GATEWAY, "/v1/packets");
        Http far = stage.suite.gateway(1).http().token(stage.tokenForEverything());
        try (TestSocket near = stage.open(packets, stage.tokenForEverything(), "binary");
                TestSocket objects =
                        stage.connect(stage.channel(Jar.GATEWAY, "/v1/ws"), far, "/v1/ws?peer=far&listen=*")) {
            near.sendBinary(PacketFrames.wholeMessageTo("far"));
            near.await("delivered");
            objects.await("object");

            objects.ok(Map.of("type", "send", "target", CONNECTED, "prefix", "P", "data", 1));
            near.awaitBinary();
            bothWays(packets).filter(Message::isBinary).forEach(message -> {
                seen.add(key(packets, true, message));
                seen.add(key(packets, false, message));
            });
        }
        // A hosted peer's sends go through one of the gateways, so some of these cross the link.
        for (int i = 0; i < 16; i++) {
            String peer = "/v1/peers/sender-" + i;
            stage.http(Jar.GATEWAY).put(peer, "{}");
            JsonNode sent = stage.http(Jar.GATEWAY)
                    .post(peer + "/messages", Map.of("target", HOSTED, "prefix", "P", "data", 1))
                    .expect(200)
                    .json();
            stage.http(Jar.GATEWAY)
                    .get(peer + "/messages/" + sent.path("id").asString())
                    .expect(200);
        }
        try (TestSocket hosted = stage.connect(stage.channel(Jar.GATEWAY, "/v1/ws"), far, "/v1/ws?peer=" + HOSTED)) {
            var ack = Map.of(
                    "type", "ack", "upTo", hosted.await("object").path("cursor").asString());
            hosted.ok(ack);
            check(stage.channel(Jar.GATEWAY, "/v1/ws"), true, TestJson.text(ack));
        }
    }

    private void workOnAJob() {
        try (TestSocket worker = stage.open(stage.channel(Jar.BUS, "/v1/ws"), stage.tokenForEverything(), "ping")) {
            worker.ok(Map.of("type", "subscribe", "sub", "w", "bus", "/ship", "queue", "chores"));
            worker.ok(Map.of("type", "publish", "bus", "/ship", "topic", "chore", "data", 1));
            worker.ok(Map.of(
                    "type", "extend", "sub", "w", "id", worker.await("message").path("id")));
            stage.http(Jar.BUS).delete("/v1/queues?bus=/ship&queue=chores").expect(204);
            worker.await("error");
        }
    }

    private void moveAGroup() {
        Http router = stage.http(Jar.BUS);
        for (String path : List.of("/v1/ws", "/v1/packets")) {
            router.post("/v1/buses", Map.of("path", "/raid")).expect(201);
            try (TestSocket peer = stage.open(stage.channel(Jar.GATEWAY, path), stage.tokenForEverything(), "ping")) {
                peer.ok(Map.of("type", "join", "bus", "/raid"));
                router.post("/v1/attach", Map.of("parent", "/ship", "child", "/raid"))
                        .expect(200);
                router.post("/v1/messages", Map.of("bus", "/ship", "topic", "p2p.group", "data", Map.of("prefix", "P")))
                        .expect(202);
                peer.await("moved");
            }
            stage.reset(Jar.BUS);
        }
    }

    private void playAGame() {
        stage.reset(Jar.BUS);
        Http admin = stage.http(Jar.GATEWAY);
        Http far = stage.suite.gateway(1).http().token(stage.tokenForEverything());
        for (String path : List.of("/v1/ws", "/v1/packets")) {
            admin.put("/v1/groups/ship/members/guest", "{}").expect(200);
            try (TestSocket guest = stage.connect(stage.channel(Jar.GATEWAY, path), far, path + "?peer=guest")) {
                guest.await("joined-end");
                guest.ok(Map.of("type", "join", "bus", "/ship", "presence", true));
                guest.ok(Map.of("type", "watch", "peers", List.of(HOSTED)));
                admin.delete("/v1/groups/ship/members/guest").expect(204);
                guest.await("left");
                admin.post("/v1/peers/guest/kick", "{}").expect(204);
                guest.awaitClose();
            }
        }

        Channel objects = stage.channel(Jar.GATEWAY, "/v1/ws");
        try (TestSocket near = stage.open(objects, stage.tokenForEverything(), "ping");
                TestSocket guest = stage.connect(objects, far, "/v1/ws?peer=guest&requests=P&objects=P")) {
            guest.ok(Map.of("type", "ignore", "peers", List.of(Stage.CHEATER)));
            near.ok(Map.of("type", "watch", "peers", List.of("guest")));
            near.ok(Map.of(
                    "type", "send", "target", "guest", "prefix", "P", "data", 1, "transient", true, "replaces", "me"));
            near.send(Map.of("type", "request", "ref", 1, "target", "guest", "prefix", "P", "data", 1));
            guest.ok(Map.of("type", "reply", "id", guest.await("request").path("id"), "error", Map.of("code", "no")));
            near.awaitRef(1);
            admin.put("/v1/bans/guest", Map.of("seconds", 1)).expect(200);
            guest.awaitClose();
        }
    }

    private void loseRedis() {
        String token = stage.tokenForEverything();
        try (TestSocket naming = stage.open(stage.channel(Jar.NAMING, "/v1/ws"), token, "ping");
                TestSocket bus = stage.open(stage.channel(Jar.BUS, "/v1/ws"), token, "ping");
                TestSocket peer = stage.open(stage.channel(Jar.GATEWAY, "/v1/ws"), token, "ping")) {
            bus.ok("{\"type\":\"subscribe\",\"sub\":\"all\",\"bus\":\"/ship\",\"pattern\":\">\"}");
            peer.ok("{\"type\":\"join\",\"bus\":\"/ship\"}");
            peer.ok("{\"type\":\"listen\",\"prefix\":\"*\"}");
            peer.ok("{\"type\":\"send\",\"target\":\"/ship\",\"prefix\":\"P\",\"data\":1}");
            peer.await("object");
            bus.await("message");
            bus.ok("{\"type\":\"subscribe\",\"sub\":\"quiet\",\"bus\":\"/ship\",\"pattern\":\"nothing\"}");
            bus.ok("{\"type\":\"publish\",\"bus\":\"/ship\",\"topic\":\"other\",\"data\":1}");
            bus.await("cursor");

            stage.suite.redis().kill();
            naming.await("stale");
            bus.await("stale");
            stage.suite.redis().restart();
            bus.await("gap");
            peer.await("gap");
        }
        stage.suite.awaitRegistered();
    }

    private void check(Channel channel, boolean fromClient, String text) {
        JsonNode json = TestJson.parse(text);
        for (JsonNode frame : json.isArray() ? json : List.of(json)) {
            String type = frame.path("type").asString();
            List<Message> candidates = new ArrayList<>(fromClient ? channel.fromClient() : channel.fromServer());
            candidates.removeIf(message -> !message.type().equals(type));
            List<String> complaints = List.of("not documented");
            for (Message message : candidates) {
                complaints = schemas.faults(message, frame);
                if (complaints.isEmpty()) {
                    seen.add(key(channel, fromClient, message));
                    break;
                }
            }
            if (!complaints.isEmpty()) {
                faults.putIfAbsent(channel + " " + type + " " + complaints, "%.300s".formatted(frame));
            }
        }
    }

    private static Stream<Message> bothWays(Channel channel) {
        return Stream.concat(channel.fromClient().stream(), channel.fromServer().stream());
    }

    private static String key(Channel channel, boolean fromClient, Message message) {
        return channel.jar().module() + (fromClient ? " receives " : " sends ") + message;
    }
}
