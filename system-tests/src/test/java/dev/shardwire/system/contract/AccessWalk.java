package dev.shardwire.system.contract;

import static dev.shardwire.system.contract.Stage.CONNECTED;
import static dev.shardwire.system.contract.Stage.EXAMPLES_BUSES;
import static dev.shardwire.system.contract.Stage.HOSTED;
import static dev.shardwire.system.contract.Stage.SCOPES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.shardwire.system.contract.AccessRules.Rule;
import dev.shardwire.system.contract.Channel.Message;
import dev.shardwire.system.contract.Operation.Call;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.TestSocket;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Tries everything that the documents list with every kind of token, against {@link AccessRules}. */
abstract class AccessWalk {
    /** Whoever may open a socket may send these. */
    private static final List<String> ON_EVERY_SOCKET = List.of("ping", "auth");

    private final Stage stage;

    AccessWalk(Stage stage) {
        this.stage = stage;
    }

    @Test
    void theRulesCoverExactlyWhatIsDocumented() {
        Stream<String> frames = stage.channels()
                .flatMap(channel -> channel.fromClient().stream()
                        .filter(message -> !ON_EVERY_SOCKET.contains(message.type()))
                        .map(message -> channel + " " + message.type()));
        Stream<String> documented =
                Stream.of(stage.operations(), stage.channels(), frames).flatMap(each -> each.map(Object::toString));

        assertThat(AccessRules.all()
                        .map(rule -> rule.jar().module() + " " + rule.request())
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(documented.toList());
    }

    @TestFactory
    Stream<DynamicTest> operations() {
        return stage.operations()
                .flatMap(operation -> AccessRules.of(operation.jar(), operation.name()).stream()
                        .map(rule -> dynamicTest(rule.toString(), () -> {
                            Call call = rule.body() == null
                                    ? operation.example()
                                    : operation.example().withBody(rule.body());
                            Http http = stage.anonymous(rule.jar());
                            resetAll(rule.jar());

                            assertThat(operation.scopes()).as("%s", rule).isEqualTo(rule.declaredScopes());
                            assertThat(call.send(http).status()).as("%s", rule).isEqualTo(401);
                            assertThat(call.with("access_token", stage.tokenForEverything())
                                            .send(http)
                                            .status())
                                    .as("%s with the token in its URL", rule)
                                    .isEqualTo(401);
                            if (rule.request().endsWith("/v1/queues")) {
                                openAQueue();
                            }
                            if (rule.narrowing().equals("hides")) {
                                assertHides(rule, token -> call.send(http.token(token)));
                            }
                            walk(
                                    rule,
                                    HOSTED,
                                    SCOPES,
                                    token -> call.send(http.token(token)).status());
                        })));
    }

    @TestFactory
    Stream<DynamicTest> handshakes() {
        return stage.channels()
                .map(channel -> dynamicTest(channel.toString(), () -> {
                    Http http = stage.anonymous(channel.jar());
                    String url = Stage.url(channel);
                    String withToken = url + (url.contains("?") ? "&" : "?") + "access_token=";

                    assertThat(handshake(http, url)).isEqualTo(401);
                    walk(ruleOf(channel), CONNECTED, SCOPES, token -> handshake(http.token(token), url));
                    walk(ruleOf(channel), CONNECTED, SCOPES, token -> handshake(http, withToken + token));
                }));
    }

    @TestFactory
    Stream<DynamicTest> frames() {
        return stage.channels()
                .flatMap(channel -> channel.fromClient().stream()
                        .flatMap(message ->
                                AccessRules.of(channel.jar(), channel.path() + " " + message.type()).stream()
                                        .map(rule -> dynamicTest(rule.toString(), () -> {
                                            resetAll(channel.jar());
                                            walk(
                                                    rule,
                                                    CONNECTED,
                                                    ruleOf(channel).scopes(),
                                                    token -> {
                                                        try (TestSocket socket =
                                                                stage.open(channel, token, message.type())) {
                                                            return answer(socket, message, rule)
                                                                    .path("status")
                                                                    .asInt(200);
                                                        }
                                                    });
                                        }))));
    }

    @TestFactory
    Stream<DynamicTest> aSocketCannotBeRenewedIntoAnotherIdentity() {
        return stage.channels()
                .map(channel -> dynamicTest(channel.toString(), () -> {
                    String scope = ruleOf(channel).scopes().get(0);
                    String own = stage.token(CONNECTED, scope, Map.of());
                    try (TestSocket socket = stage.open(channel, own, "auth")) {
                        ToIntFunction<String> renew = token -> socket.request(Map.of("type", "auth", "token", token))
                                .path("status")
                                .asInt(200);

                        assertThat(renew.applyAsInt(stage.token(HOSTED, scope, Map.of())))
                                .isEqualTo(403);
                        assertThat(renew.applyAsInt(stage.token(CONNECTED, "metrics", Map.of())))
                                .isEqualTo(403);
                        assertThat(renew.applyAsInt(own + "x")).isEqualTo(401);
                        assertThat(renew.applyAsInt(own)).isEqualTo(200);
                    }
                }));
    }

    @Test
    void onlyServicesWriteShardwiresOwnEntries() {
        for (String service : List.of("bus-router", "p2p-gateway", "p2p-peer")) {
            String path = "/v1/services/" + service + "/instances/impostor";
            Http user = stage.anonymous(Jar.NAMING).token(stage.suite.tokens().admin());

            user.put(path, "{\"addresses\":[\"127.0.0.1:1\"]}").expect(403);
            user.delete(path).expect(403);
            stage.anonymous(Jar.NAMING)
                    .token(stage.token("router", "service", Map.of()))
                    .delete(path)
                    .expect(404);
        }
    }

    @Test
    void anAttachNeedsBothBuses() {
        stage.reset(Jar.BUS);
        stage.http(Jar.BUS).post("/v1/buses", "{\"path\":\"/station\"}");
        Http narrowed = stage.anonymous(Jar.BUS).token(stage.token("crew", "bus:admin", EXAMPLES_BUSES));

        narrowed.post("/v1/attach", "{\"a\":\"/ship\",\"b\":\"/station\"}").expect(403);
        narrowed.post("/v1/attach", "{\"parent\":\"/station\",\"child\":\"/ship\"}")
                .expect(403);
    }

    @Test
    void metricsNeedTheirOwnScope() {
        for (Jar jar : Jar.values()) {
            Http http = stage.anonymous(jar);
            http.get("/actuator/prometheus").expect(401);
            walk(
                    new Rule(jar, "GET /actuator/prometheus", List.of("metrics"), "-", null),
                    HOSTED,
                    SCOPES,
                    token -> http.token(token).get("/actuator/prometheus").status());
        }
    }

    /** @param scopes those with which the request can be made at all */
    private void walk(Rule rule, String subject, List<String> scopes, ToIntFunction<String> statusWith) {
        String granting = rule.scopes().get(0);
        for (Map<String, ?> claims : claimsThatExclude(rule)) {
            assertThat(statusWith.applyAsInt(stage.token(subject, granting, claims)))
                    .as("%s with %s", rule, claims)
                    .isEqualTo(403);
        }
        Map<String, ?> covering =
                Map.of("services", List.of("zone", "p2p-peer", "bus-router"), "buses", EXAMPLES_BUSES.get("buses"));
        for (String scope : scopes) {
            int status = statusWith.applyAsInt(stage.token(subject, scope, covering));
            if (rule.grants(scope)) {
                assertThat(status)
                        .as("%s with %s", rule, scope)
                        .isNotIn(401, 403)
                        .isLessThan(500);
            } else {
                assertThat(status).as("%s with %s", rule, scope).isEqualTo(403);
            }
        }
    }

    private static List<Map<String, ?>> claimsThatExclude(Rule rule) {
        return switch (rule.narrowing()) {
            case "services" -> List.of(Map.of("services", List.of("zon", "zone2")), Map.of("services", List.of()));
            case "buses" -> List.of(Map.of("buses", List.of("/shi", "/ship2")), Map.of("buses", List.of()));
            case "group" -> List.of(Map.of("buses", List.of("/shi", "/ship/bridge")), Map.of());
            case "sub" -> List.of(Map.of("sub", "Gríma-ArgentDawn"));
            case "hides", "-" -> List.of();
            default -> throw new AssertionError("Unknown narrowing in " + rule);
        };
    }

    private void assertHides(Rule rule, Function<String, Reply> send) {
        String hidden = rule.jar() == Jar.NAMING ? "zone" : rule.request().contains("/worlds") ? "\"buses\":" : "/ship";
        Map<String, ?> elsewhere = Map.of("services", List.of("chat"), "buses", List.of("/shi"));
        String scope = rule.scopes().get(0);

        assertThat(send.apply(stage.token(HOSTED, scope, Map.of())).body())
                .as("%s", rule)
                .contains(hidden);
        assertThat(send.apply(stage.token(HOSTED, scope, elsewhere)).body())
                .as("%s with %s", rule, elsewhere)
                .doesNotContain(hidden);
    }

    private void openAQueue() {
        try (TestSocket worker = stage.http(Jar.BUS).socket("/v1/ws")) {
            worker.ok(Map.of("type", "subscribe", "sub", "w", "bus", "/ship", "queue", "repairs"));
        }
    }

    /** Twice leaves a tombstone, and the gateway's groups are buses. */
    private void resetAll(Jar jar) {
        stage.reset(jar);
        stage.reset(jar == Jar.GATEWAY ? Jar.BUS : jar);
    }

    private static JsonNode answer(TestSocket socket, Message message, Rule rule) {
        if (message.isBinary()) {
            socket.sendBinary(PacketFrames.wholeMessageTo("/ship"));
            return socket.await(frame -> frame.has("packetId"));
        }
        JsonNode example = rule.body() == null ? message.examples().get(0) : rule.body();
        return socket.request(
                ((ObjectNode) example.deepCopy()).put("type", message.type()).without("ref"));
    }

    static int handshake(Http http, String url) {
        try {
            http.socket(url).close();
            return 101;
        } catch (TestSocket.Refused refused) {
            return refused.reply().status();
        }
    }

    private static Rule ruleOf(Channel channel) {
        return AccessRules.of(channel.jar(), channel.path()).get(0);
    }
}
