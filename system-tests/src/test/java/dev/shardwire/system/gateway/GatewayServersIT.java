package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.frame;
import static dev.shardwire.system.gateway.Peers.message;
import static dev.shardwire.system.gateway.Peers.outcome;
import static dev.shardwire.system.gateway.Peers.sendFrame;
import static dev.shardwire.system.gateway.TwoGateways.groupUrl;
import static dev.shardwire.system.gateway.TwoGateways.memberUrl;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.system.gateway.Peers.ObjectPeer;
import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestJson;
import dev.shardwire.testkit.TestSocket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** What servers may do to players, where tokens tell the two apart. The suite lets a peer have two roles. */
@SharedSuite(Setup.TOKEN_MODE)
@Tag("slow")
class GatewayServersIT {
    @RegisterExtension
    final Peers peers = new Peers();

    private final Suite suite;
    private final Http admin;
    private final Http router;

    GatewayServersIT(Suite suite) {
        this.suite = suite;
        admin = suite.gateway(0).http().token(suite.tokens().mint("lobby", "peer:admin"));
        router = suite.bus(0).http().token(suite.tokens().admin());
    }

    @Test
    void aKickedPeerIsToldWhyAndMayReturn() {
        for (int gateway = 0; gateway < 2; gateway++) {
            ObjectPeer idle = connect(gateway, "idler", Map.of());
            admin.post("/v1/peers/idler/kick", Map.of("reason", "<away>")).expect(204);
            assertRemoved(idle.socket(), 4007, "kicked", "<away>");
        }
        assertThat(admin.post("/v1/peers/idler/kick", Map.of()).code()).isEqualTo("peer-offline");
    }

    @Test
    void aBannedPeerCanDoNothingWhileServersCanStillActOnIt() {
        Http own = as(1, "cheater", Map.of());
        own.put("/v1/peers/cheater", Map.of("throttle", "wow")).expect(201);
        ObjectPeer victim = connect(0, "victim", Map.of());
        ObjectPeer cheater = connect(1, "cheater", Map.of());
        JsonNode queued = own.post("/v1/peers/cheater/messages?wait=0", message("victim", "x".repeat(100_000)))
                .expect(202)
                .json();
        CompletableFuture<Reply> poll = own.sendAsync("GET", "/v1/peers/cheater/inbox?wait=60", null);

        admin.put("/v1/bans/cheater", Map.of("reason", "Aimbot")).expect(200);

        assertRemoved(cheater.socket(), 4008, "banned", "Aimbot");
        assertThat(poll.join().code()).isEqualTo("banned");
        String status = "/v1/peers/cheater/messages/" + queued.get("id").asString();
        await().until(() -> admin.get(status).json().path("code").asString("").equals("banned"));
        Http mighty = suite.gateway(0).http().token(suite.tokens().mint("cheater", "peer peer:admin"));
        for (Http http : List.of(own, mighty)) {
            assertRemoved(http.socket("/v1/ws"), 4008, "banned", "Aimbot");
            assertThat(List.of(
                            http.put("/v1/peers/cheater", Map.of()),
                            http.get("/v1/peers/cheater"),
                            http.delete("/v1/peers/cheater"),
                            http.get(status),
                            http.get("/v1/peers/cheater/inbox"),
                            http.post("/v1/peers/cheater/messages", message("victim", 1)),
                            http.post("/v1/peers/cheater/requests", message("victim", 1)),
                            http.post("/v1/inspect", Map.of("prefix", "P", "data", 1))))
                    .allSatisfy(reply -> assertThat(reply.expect(403).code()).isEqualTo("banned"))
                    .allMatch(reply -> reply.json().get("reason").asString().equals("Aimbot"));
        }
        assertThat(admin.get("/v1/bans").json().get("bans"))
                .contains(admin.get("/v1/bans/cheater").expect(200).json());
        admin.get("/v1/peers/cheater/inbox").expect(200);
        admin.delete("/v1/peers/cheater").expect(204);
        assertRemoved(own.socket("/v1/packets"), 4008, "banned", "Aimbot");

        admin.delete("/v1/bans/cheater").expect(204);
        admin.get("/v1/bans/cheater").expect(404);
        assertThat(connect(1, "cheater", Map.of()).send("victim", "sorry")).isEqualTo("delivered");
        assertThat(victim.receive().get("data").asString()).isEqualTo("sorry");
    }

    @Test
    void whatAPeerHadQueuedEndsWhenItIsMutedOrKicked() {
        String member = memberUrl(create("/tavern"), "bore");
        admin.put(member, Map.of()).expect(200);
        Http own = as(0, "bore", Map.of());
        own.put("/v1/peers/bore", Map.of("throttle", "wow")).expect(201);
        connect(1, "bore", Map.of());
        List<String> speeches = Stream.of("/tavern", "bore")
                .map(target -> own.post("/v1/peers/bore/messages?wait=0", message(target, "x".repeat(100_000))))
                .map(reply -> "/v1/peers/bore/messages/"
                        + reply.expect(202).json().get("id").asString())
                .toList();

        admin.put(member, Map.of("role", "listener")).expect(200);
        await().until(() ->
                own.get(speeches.get(0)).json().path("code").asString("").equals("link-lost"));
        assertThat(own.get(speeches.get(1)).json().get("state").asString()).isEqualTo("sending");
        admin.post("/v1/peers/bore/kick", Map.of()).expect(204);
        await().until(() ->
                own.get(speeches.get(1)).json().path("code").asString("").equals("kicked"));
        admin.post("/v1/peers/bore/messages", message("/tavern", "by a server", "transient", true))
                .expect(403);
        admin.post("/v1/peers/herald/messages", message("/tavern", "needs no claim", "transient", true))
                .expect(202);
        admin.delete("/v1/peers/bore").expect(204);
    }

    @Test
    void aBanWithSecondsEndsByItself() {
        assertThat(admin.put("/v1/bans/rude", Map.of("seconds", 1))
                        .expect(200)
                        .json()
                        .has("until"))
                .isTrue();
        await().until(() -> admin.get("/v1/bans/rude").status() == 404);
        connect(0, "rude", Map.of());
        assertThat(admin.get("/v1/bans").json().findValuesAsString("id")).doesNotContain("rude");
    }

    @Test
    void aRoleNeedsNoClaimHoldsAtOnceAndOutlastsTheSocket() {
        String member = memberUrl(create("/party/one"), "ranger");
        ObjectPeer ranger = connect(1, "ranger", Map.of());
        assertThat(ranger.send("/party/one", 1)).isEqualTo("forbidden");

        admin.put(member, Map.of("role", "member")).expect(200);
        announce("/party/one", "welcome");
        assertThat(ranger.socket().next())
                .isEqualTo(TestJson.parse("{\"type\":\"joined\",\"group\":\"/party/one\",\"role\":\"member\"}"));
        assertThat(ranger.receive().get("data").asString()).isEqualTo("welcome");
        assertThat(ranger.send("/party", 1)).isEqualTo("forbidden");
        assertThat(outcome(ranger.socket().request(frame("leave", "bus", "/party/one"))))
                .isEqualTo("forbidden");

        ranger = connect(0, "ranger", Map.of());
        assertThat(ranger.send("/party/one", "back")).isEqualTo("delivered");
        ranger.socket().await("joined");
        ranger.socket().await("joined-end");
        ranger.socket().ok(frame("join", "bus", "/party/one", "presence", true));
        as(1, "ranger", Map.of())
                .post("/v1/peers/ranger/messages", message("/party/one", 2, "transient", true))
                .expect(202);

        admin.delete(member).expect(204);
        assertThat(ranger.send("/party/one", 3)).isEqualTo("forbidden");
        assertThat(ranger.socket().await("left").get("group").asString()).isEqualTo("/party/one");
        assertThat(admin.get(groupUrl("/party/one") + "/members").json().get("members"))
                .isEmpty();
    }

    @Test
    void aListenerMayCallButNotSendWhateverItsClaim() {
        admin.put(memberUrl(create("/stage"), "heckler"), Map.of("role", "listener"))
                .expect(200);
        Map<String, ?> claim = Map.of("buses", List.of("/stage"));
        for (Map<String, ?> claims : List.of(claim, Map.<String, Object>of())) {
            ObjectPeer heckler = connect(1, "heckler", claims);
            assertThat(heckler.socket()
                            .request(sendFrame("/stage", "boo"))
                            .get("detail")
                            .asString())
                    .contains("listener");
            assertThat(outcome(
                            heckler.socket().request(frame("request", "target", "/stage", "prefix", "P", "data", 1))))
                    .isEqualTo("no-responder");
            as(0, "heckler", claims)
                    .post("/v1/peers/heckler/messages", message("/stage", 1, "transient", true))
                    .expect(403);
            assertThat(peers.packet(as(0, "heckler", claims), "heckler").send("/stage", 1))
                    .isEqualTo("forbidden");
        }
    }

    @Test
    void aRoleFollowsItsBusAndGivesNothingInAnotherAtTheSamePath() {
        admin.put(memberUrl(create("/match"), "rover"), Map.of()).expect(200);
        ObjectPeer rover = connect(1, "rover", Map.of());
        rover.socket().await("joined-end");
        router.patch("/v1/buses/match", Map.of("name", "finished")).expect(200);
        create("/match");

        assertThat(rover.send("/match", "still ours")).isEqualTo("delivered");
        assertThat(rover.receive().get("group").asString()).isEqualTo("/finished");
        assertThat(rover.send("/match", "not ours")).isEqualTo("forbidden");
        assertThat(router.get("/v1/messages?bus=/match").json().get("messages")).isEmpty();
        assertThat(admin.get(groupUrl("/match") + "/members").json().get("members"))
                .isEmpty();

        admin.put(memberUrl(create("/spare"), "rover"), Map.of()).expect(200);
        assertThat(admin.put(memberUrl("/match", "rover"), Map.of()).code()).isEqualTo("too-many");
        router.delete("/v1/buses/finished").expect(204);
        assertThat(outcome(rover.socket().await("error"))).isEqualTo("bus-gone");
        await().until(() -> admin.put(memberUrl("/match", "rover"), Map.of()).status() == 200);
    }

    @Test
    void onlyAGatewayCanSpeakForAPlayer() {
        Map<String, ?> forged =
                Map.of("bus", create("/shop"), "topic", "p2p.request", "data", Map.of("sender", "rich"));
        router.post("/v1/requests", forged).expect(403);
        router.post("/v1/messages", forged).expect(403);
        try (TestSocket socket = router.socket("/v1/ws")) {
            for (String type : List.of("request", "publish")) {
                assertThat(outcome(socket.request(frame(type, "bus", "/shop", "topic", "p2p.request", "data", 1))))
                        .isEqualTo("forbidden");
            }
        }
    }

    @Test
    void aThrottleClaimSetsTheBudget() {
        ObjectPeer target = connect(0, "target", Map.of());
        Map<String, Object> large = sendFrame(target.id(), "x".repeat(900_000), "transient", true);
        ObjectPeer slow = connect(0, "slow", Map.of("throttle", 10));
        slow.socket().ok(large);
        assertThat(outcome(slow.socket().request(sendFrame(target.id(), 1, "transient", true))))
                .isEqualTo("queue-full");
        assertThat(outcome(slow.socket().request(frame("request", "target", target.id(), "prefix", "P", "data", 1))))
                .isEqualTo("too-many");

        ObjectPeer zone = connect(0, "zone", Map.of("throttle", 0));
        IntStream.range(0, 6).forEach(n -> zone.socket().ok(large));
        assertThat(as(0, "odd", Map.of("throttle", "fast"))
                        .get("/v1/peers/odd")
                        .expect(401)
                        .body())
                .contains("'throttle' claim");
    }

    private static void assertRemoved(TestSocket socket, int closeCode, String code, String reason) {
        JsonNode error = socket.await("error");
        assertThat(List.of(outcome(error), error.get("reason").asString())).containsExactly(code, reason);
        assertThat(socket.awaitClose()).isEqualTo(new TestSocket.Close(closeCode, code));
        assertThat(socket.drain()).isEmpty();
    }

    private String create(String bus) {
        router.post("/v1/buses", Map.of("path", bus)).expect(201);
        return bus;
    }

    private void announce(String bus, String text) {
        router.post(
                        "/v1/messages",
                        Map.of("bus", bus, "topic", "p2p.group", "data", Map.of("prefix", "MOTD", "data", text)))
                .expect(202);
    }

    private ObjectPeer connect(int gateway, String peer, Map<String, ?> claims) {
        return peers.object(as(gateway, peer, claims), peer, "&listen=*");
    }

    private Http as(int gateway, String peer, Map<String, ?> claims) {
        return suite.gateway(gateway).http().token(suite.tokens().mint(peer, "peer", claims));
    }
}
