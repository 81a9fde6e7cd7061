package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.PacketPeer.packetsOf;
import static dev.shardwire.system.gateway.Peers.message;
import static dev.shardwire.system.gateway.Peers.sendFrame;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.system.gateway.Peers.Hosted;
import dev.shardwire.system.gateway.Peers.ObjectPeer;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestJson;
import dev.shardwire.testkit.TestSocket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

abstract class ApiScenarios extends TwoGateways {
    ApiScenarios(Suite suite) {
        super(suite);
    }

    @Test
    void swaggerUisExamplesWorkFromTopToBottom() {
        JsonNode api = first.http().get("/v3/api-docs").expect(200).json();
        // What the descriptions say must exist: the bus, and a peer to call and to kick.
        suite.bus(0).http().post("/v1/buses", Map.of("path", "/ship"));

        TestSocket responder =
                peers.object(second.http(), "Faramir-ArgentDawn", "&listen=*").socket();
        CompletableFuture.runAsync(() -> responder.send(
                Map.of("type", "reply", "id", responder.await("request").get("id"), "data", true)));
        // The two values that a reader copies from an earlier answer.
        Map<String, String> copied = new HashMap<>();
        List<String> tried = new ArrayList<>();
        for (String tag : texts(api.get("tags"), "name")) {
            api.get("paths")
                    .forEachEntry((path, item) -> item.forEachEntry((method, operation) -> {
                        if (operation.at("/tags/0").asString().equals(tag)) {
                            tryOut(api, method.toUpperCase(Locale.ROOT), path, operation, copied);
                            tried.add(method + " " + path);
                        }
                    }));
        }
        assertThat(tried).hasSize(19);
    }

    private void tryOut(JsonNode api, String method, String path, JsonNode operation, Map<String, String> copied) {
        String url = path + "?";
        for (JsonNode parameter : operation.path("parameters")) {
            String name = parameter.get("name").asString();
            String value = copied.getOrDefault(
                    name,
                    parameter
                            .path("example")
                            .asString(parameter.at("/schema/default").asString("")));
            if (!value.isEmpty()) {
                url = url.contains("{" + name + "}")
                        ? url.replace("{" + name + "}", Http.escape(value))
                        : url + name + "=" + value + "&";
            }
        }
        JsonNode content = operation.at("/requestBody/content/application~1json");
        List<JsonNode> bodies = new ArrayList<>(content.path("examples").findValues("value"));
        if (bodies.isEmpty()) {
            bodies.add(
                    content.isMissingNode()
                            ? null
                            : api.at(content.at("/schema/$ref").asString().substring(1))
                                    .get("example"));
        }
        for (JsonNode body : bodies) {
            Reply reply = first.http().send(method, url, body);
            assertThat(reply.status()).as(reply.toString()).isBetween(200, 204);
            assertThat(operation.get("responses").has(String.valueOf(reply.status())))
                    .isTrue();
            if (method.equals("POST") && path.endsWith("/messages")) {
                copied.put("messageId", reply.json().get("id").asString());
            } else if (method.equals("GET") && path.endsWith("/inbox")) {
                assertThat(reply.json().at("/messages/0/data/text").asString()).isEqualTo("well met");
                copied.put("upTo", reply.json().get("cursor").asString());
            }
        }
    }

    @Test
    void inspectShowsEveryLayer() {
        JsonNode seen = first.http()
                .post("/v1/inspect", Map.of("prefix", "NOTE", "data", "x".repeat(478)))
                .expect(200)
                .json();
        assertThat(new String(seen.get("serialized").binaryValue(), UTF_8))
                .isEqualTo("^1^T^N1^SNOTE^N2^S" + "x".repeat(478) + "^t^^");
        assertThat(seen.get("packets").valueStream().map(JsonNode::binaryValue))
                .containsExactlyElementsOf(packetsOf(1, "x".repeat(478)));
        assertThat(seen.at("/wireMs/wow").asInt()).isEqualTo(787); // (500 + 3 × 43) bytes at 800 a second
        assertThat(first.http()
                        .post("/v1/inspect", Map.of("packets", seen.get("packets")))
                        .json())
                .isEqualTo(seen);
        assertThat(first.http()
                        .post("/v1/inspect", "{\"prefix\":\"P\",\"data\":null}")
                        .json()
                        .get("data")
                        .isNull())
                .isTrue();
        assertThat(first.http()
                        .post("/v1/inspect", Map.of("packets", List.of(seen.at("/packets/2"))))
                        .code())
                .isEqualTo("malformed");
    }

    @Test
    void peersAreListedInPagesWhereverTheyAre() {
        first.http().put("/v1/peers/zz-1", Map.of()).expect(201);
        first.http().send("PUT", "/v1/peers/zz-1", null).expect(200);
        peers.packet(second.http(), "zz-2");
        peers.object(second.http(), "zz-3", "");
        await().until(() ->
                first.http().get("/v1/peers?after=zz-2&limit=1").body().contains("zz-3"));
        JsonNode page = first.http().get("/v1/peers?after=zz&limit=2").json();
        assertThat(page.get("peers"))
                .map(peer -> peer.get("id").asString() + " " + peer.get("hosted") + " "
                        + peer.path("socket").asString("-"))
                .containsExactly("zz-1 true -", "zz-2 false packet");
        assertThat(page.get("next").asString()).isEqualTo("zz-2");
        first.http().get("/v1/peers/zz-4").expect(404);

        JsonNode found = first.http().get("/v1/peers?find=%20ZZ-&limit=2").json();
        assertThat(found.get("peers")).map(peer -> peer.get("id").asString()).containsExactly("zz-1", "zz-2");
        JsonNode rest = first.http()
                .get("/v1/peers?find=ZZ-&after=" + found.get("next").asString())
                .json();
        assertThat(rest.get("peers")).map(peer -> peer.get("id").asString()).containsExactly("zz-3");
        assertThat(rest.has("next")).isFalse();
    }

    @Test
    void namesAndNestingAreRefusedOnePastTheirLimits() {
        Hosted sender = peers.hosted(first);
        for (int over = -1; over <= 1; over++) {
            String name = "é".repeat(63) + "x".repeat(2 + over);
            first.http().put("/v1/peers/" + Http.escape(name), Map.of()).expect(over > 0 ? 400 : 201);
            JsonNode nested = TestJson.parse("[".repeat(100 + over) + "]".repeat(100 + over));
            for (Service gateway : List.of(first, second)) {
                sender.via(gateway)
                        .post("", message(sender.id(), 1, "prefix", name, "key", name))
                        .expect(over > 0 ? 400 : 200);
                assertThat(sender.via(gateway).send(sender.id(), nested))
                        .isEqualTo(over > 0 ? "too-deep" : "delivered");
            }
        }
    }

    @Test
    void aNameTypedInDecomposedFormIsTheSamePeer() {
        ObjectPeer target = peers.object(second.http(), "Zoe\u0308", "&listen=cafe\u0301");
        peers.object(first).socket().ok(sendFrame("Zoë", 1, "prefix", "café"));
        assertThat(target.receive().get("prefix").asString()).isEqualTo("café");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"prefix":"P","data":1}                                | target
            {"target":"a","data":1}                                | prefix
            {"target":"a","prefix":"P"}                            | data
            {"target":"a","prefix":"P","data":1,"sender":"b"}      | sender
            {"target":"a","prefix":"P","data":1,"priority":"HIGH"} | priority
            {"target":"a","prefix":"P","data":1,"interface":"fax"} | interface
            {"target":"//","prefix":"P","data":1}                  | target
            """)
    void aBadSendNamesItsFieldOverRestAndOnASocket(String body, String field) {
        assertThat(peers.hosted(first)
                        .post("", body)
                        .expect(400)
                        .json()
                        .get("detail")
                        .asString())
                .contains("'" + field + "'");
        JsonNode answer = peers.object(first).socket().request("{\"type\":\"send\"," + body.substring(1));
        assertThat(answer.get("detail").asString()).contains("'" + field + "'");
    }
}
