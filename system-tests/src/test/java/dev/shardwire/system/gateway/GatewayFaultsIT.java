package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.frame;
import static dev.shardwire.system.gateway.Peers.message;
import static dev.shardwire.system.gateway.Peers.outcome;
import static dev.shardwire.system.gateway.Peers.sendFrame;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.system.gateway.Peers.Hosted;
import dev.shardwire.system.gateway.Peers.ObjectPeer;
import dev.shardwire.system.gateway.Peers.PacketPeer;
import dev.shardwire.system.gateway.Peers.Peer;
import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

/** Each test breaks something, and leaves the suite whole for the next. */
class GatewayFaultsIT {
    @AutoClose
    static final Suite suite = Suite.of(1, 1, 2);

    /** Other gateways reach the second one through this; its players do not. */
    @AutoClose
    static final FaultyProxy link = FaultyProxy.to(suite.gateway(1).port());

    @RegisterExtension
    final Peers peers = new Peers();

    private final Service first = suite.gateway(0);
    private final Service second = suite.gateway(1);

    @BeforeAll
    static void start() {
        suite.gateway(1).set("shardwire.advertised-url", link.url());
        suite.start().awaitRegistered();
    }

    @Test
    void aLostAnswerIsLinkLostAndTheRepeatArrivesOnce() {
        ObjectPeer sender = peers.object(first);
        ObjectPeer target = peers.object(second);
        sender.send(target.id(), "opens the link");
        target.receive();

        link.dropReplies();
        sender.socket().send(sendFrame(target.id(), "once", "key", "k", "ref", 1));
        assertThat(target.receive().get("data").asString()).isEqualTo("once");
        link.cut();
        link.heal();
        assertThat(outcome(sender.socket().awaitRef(1))).isEqualTo("link-lost");

        sendUntilDelivered(sender, sendFrame(target.id(), "once", "key", "k"));
        sender.send(target.id(), "next");
        assertThat(target.receive().get("data").asString()).isEqualTo("next");
    }

    @Test
    void aGatewayKilledInMidMessageLeavesNothingHalfDelivered() {
        ObjectPeer survivor = peers.object(first.http(), Peers.newId(), "&listen=*&throttle=wow");
        PacketPeer lua = peers.packet(first);
        ObjectPeer victim = peers.object(second.http(), Peers.newId(), "&listen=*&throttle=wow");
        Hosted hosted = hostedAt(second, survivor);
        String large = "x".repeat(100_000);
        victim.socket().send(sendFrame(lua.id(), large));
        victim.socket().ok(sendFrame(survivor.id(), "under way", "priority", "ALERT"));
        JsonNode posted =
                hosted.post("?wait=0", message(lua.id(), large)).expect(202).json();
        survivor.socket().send(sendFrame(victim.id(), large, "ref", "queued"));
        survivor.socket().ok(sendFrame(victim.id(), "under way", "priority", "ALERT"));

        // A second message is half way across the link when the gateway dies.
        link.slowDown(20_000);
        ObjectPeer fast = peers.object(first);
        fast.socket().send(sendFrame(victim.id(), large, "ref", "crossing"));
        fast.socket().ok(sendFrame(fast.id(), "sent after it"));
        second.kill();
        link.cut();
        link.heal();

        assertThat(outcome(fast.socket().awaitRef("crossing"))).isEqualTo("link-lost");
        assertThat(outcome(survivor.socket().awaitRef("queued"))).isEqualTo("peer-offline");
        assertThat(hosted.status(posted).get("code").asString()).isEqualTo("link-lost");
        assertThat(hosted.send(lua.id(), "from its new home")).isEqualTo("delivered");
        assertThat(lua.receive().get("data").asString()).isEqualTo("from its new home");
        assertThat(victim.socket().drain()).hasSize(1);
        assertThat(survivor.socket().drain())
                .allMatch(frame -> frame.get("type").asString().equals("object"));
        // A hosted player's home moves back while a slow message is under way, and its socket goes on.
        ObjectPeer player = peers.object(first.http(), hosted.id(), "");
        Hosted store = peers.hosted(first);
        player.socket().send(sendFrame(store.id(), large));
        player.socket().request(Map.of("type", "ping"));
        second.start();
        suite.awaitRegistered();
        await().until(() -> {
            player.socket().ok(sendFrame(store.id(), "passes", "priority", "ALERT"));
            return second.metric("shardwire_gateway_deliveries_total") > 0;
        });
        first.http().delete(store.path("")).expect(204);
    }

    @Test
    void aKilledGatewaysPlayersLeaveOnceAndBansAndRolesOutliveIt() {
        await().until(() ->
                suite.bus(0).http().post("/v1/buses", Map.of("path", "/keep")).status() < 300);
        await().until(() ->
                second.http().put("/v1/groups/keep/members/guard", Map.of()).status() == 200);
        second.http().put("/v1/bans/thief", Map.of("reason", "Theft")).expect(200);
        ObjectPeer viewer = peers.object(first);
        viewer.socket().ok(frame("join", "bus", "/keep", "presence", true));
        ObjectPeer guest = peers.object(second);
        guest.socket().ok(frame("join", "bus", "/keep"));
        peers.object(second.http(), "guard", "");
        assertThat(viewer.socket().await("presence", 2))
                .allMatch(change -> change.get("online").asBoolean());
        viewer.socket()
                .send(frame(
                        "request", "ref", "call", "target", guest.id(), "prefix", "P", "data", 1, "timeoutMs", 60_000));
        guest.socket().await("request");

        second.kill();
        link.cut();
        link.heal();
        second.start();

        assertThat(outcome(viewer.socket().awaitRef("call"))).isEqualTo("unavailable");
        assertThat(viewer.socket().await("presence", 2))
                .allMatch(change -> !change.get("online").asBoolean())
                .map(change -> change.get("peer").asString())
                .containsExactlyInAnyOrder("guard", guest.id());
        assertThat(second.http().socket("/v1/ws?peer=thief").awaitClose().reason())
                .isEqualTo("banned");
        assertThat(peers.object(second.http(), "guard", "")
                        .socket()
                        .await("joined")
                        .get("group")
                        .asString())
                .isEqualTo("/keep");
        assertThat(viewer.socket().await("presence").get("online").asBoolean()).isTrue();
        awaitWhole();
    }

    @Test
    void aFullRedisRefusesWhatWouldGrowItAndLetsInboxesBeEmptied() {
        Hosted peer = peers.hosted(first);
        ObjectPeer sender = peers.object(first);
        sender.send(peer.id(), "before");
        suite.redis().fill();
        try {
            assertThat(sender.send(peer.id(), "refused")).isEqualTo("unavailable");
            assertThat(outcome(sender.socket().request(sendFrame(sender.id(), "keyed", "key", "k"))))
                    .isEqualTo("unavailable");
            assertThat(sender.send(sender.id(), "needs no Redis")).isEqualTo("delivered");
            assertThat(peer.receive().get("data").asString()).isEqualTo("before");
            first.http().put("/v1/bans/spammer", Map.of()).expect(200);
        } finally {
            suite.redis().makeRoom();
        }
        sendUntilDelivered(sender, sendFrame(sender.id(), "keyed", "key", "k"));
        assertThat(sender.socket().await("object", 2))
                .map(frame -> frame.get("data").asString())
                .containsExactly("needs no Redis", "keyed");
        assertThat(peer.inbox("").get("messages")).isEmpty();
        awaitWhole();
    }

    @Test
    void withTheRouterDownOnlyGroupsFailAndMembersStayMembers() {
        await().until(() ->
                suite.bus(0).http().post("/v1/buses", Map.of("path", "/camp")).status() < 300);
        ObjectPeer member = peers.object(first);
        ObjectPeer sender = peers.object(second);
        Map<String, String> join = Map.of("type", "join", "bus", "/camp");
        await().until(() -> !member.socket().request(join).has("code"));

        suite.bus(0).kill();
        sender.socket().send(sendFrame("/camp", "once", "key", "k", "ref", "group"));
        assertThat(outcome(peers.object(second).socket().request(join))).isEqualTo("unavailable");
        assertThat(outcome(sender.socket().awaitRef("group"))).isEqualTo("unavailable");
        assertThat(sender.send(member.id(), "direct")).isEqualTo("delivered");
        assertThat(second.metric("shardwire_gateway_router_up")).isZero();

        suite.bus(0).start();
        sendUntilDelivered(sender, sendFrame("/camp", "once", "key", "k"));
        assertThat(sender.send("/camp", "last")).isEqualTo("delivered");
        assertThat(member.socket().await("object", 3))
                .map(frame -> frame.get("data").asString())
                .containsExactly("direct", "once", "last");
    }

    @Test
    void withTheNamingServiceDownConnectedPeersKeepTalking() {
        ObjectPeer here = peers.object(first);
        PacketPeer there = peers.packet(second);
        Hosted hosted = peers.hosted(first);
        await().until(() -> first.http().get("/v1/peers").body().contains(there.id()));
        suite.naming(0).kill();
        // A second login cannot become ready now, so it must not end the first.
        var secondLogin = first.http().socket("/v1/ws?peer=" + Http.escape(here.id()));
        List<Peer> all = List.of(here, there, hosted);
        for (Peer sender : all) {
            for (Peer target : all) {
                assertThat(sender.send(target.id(), "still here")).isEqualTo("delivered");
                assertThat(target.receive().get("sender").asString()).isEqualTo(sender.id());
            }
        }
        assertThat(here.send("a stranger", 1)).isEqualTo("unavailable");
        assertThat(first.metric("shardwire_gateway_naming_up")).isZero();
        secondLogin.close(1000);

        suite.naming(0).start();
        await().until(() -> here.send("a stranger", 1).equals("peer-offline"));
        assertThat(peers.object(second).send(here.id(), "found again")).isEqualTo("delivered");
        await().until(() -> there.send("a stranger", 1).equals("peer-offline"));
    }

    @Test
    void whenRedisRollsBackReadersAreToldAndMissNothingNew() {
        suite.bus(0).http().post("/v1/buses", Map.of("path", "/realm"));
        Hosted peer = peers.hosted(first);
        ObjectPeer sender = peers.object(first);
        ObjectPeer member = peers.object(second);
        await().until(() -> !member.socket()
                .request(Map.of("type", "join", "bus", "/realm"))
                .has("code"));
        sender.send(peer.id(), "kept");
        sender.send(member.id(), "opens the link");
        byte[] older = suite.redis().snapshot();
        sender.send(peer.id(), "lost");
        sender.send(peer.id(), "lost too");
        ObjectPeer streaming = peers.object(second.http(), peer.id(), "");
        String cursor =
                streaming.socket().await("object", 3).get(2).get("cursor").asString();

        suite.redis().kill();
        assertThat(first.http().get(peer.path("/inbox")).expect(503).header("Retry-After"))
                .isNotEmpty();
        assertThat(sender.send(peer.id(), "refused")).isEqualTo("unavailable");
        assertThat(sender.send(member.id(), "needs no Redis")).isEqualTo("delivered");
        suite.redis().restore(older);
        sendUntilDelivered(sender, sendFrame(peer.id(), "new", "key", "k"));

        assertThat(streaming.socket().next().get("type").asString()).isEqualTo("gap");
        assertThat(streaming.receive().get("data").asString()).isEqualTo("new");
        assertThat(member.socket().await("gap").get("group").asString()).isEqualTo("/realm");
        first.http().delete(peer.path("/inbox?upTo=" + cursor)).expect(204);
        JsonNode page = peer.inbox("?after=" + cursor);
        assertThat(page.get("missed").asBoolean()).isTrue();
        assertThat(TwoGateways.texts(page.get("messages"), "data")).containsExactly("new");
        assertThat(peer.inbox("?after=" + page.get("cursor").asString())
                        .get("missed")
                        .asBoolean())
                .isFalse();

        suite.redis().empty();
        assertThat(streaming.socket().awaitClose().reason()).isEqualTo("peer-removed");
        awaitWhole();
        peers.object(first.http(), peer.id(), "&after=" + cursor).socket().await("gap");
    }

    /** Waits until both gateways can ask Redis and the naming service again. */
    private void awaitWhole() {
        suite.awaitRegistered();
        for (Service gateway : List.of(first, second)) {
            await().untilAsserted(() ->
                    assertThat(peers.hosted(gateway).send("a stranger", 1)).isEqualTo("peer-offline"));
        }
    }

    /** A throttled hosted peer, reached through the first gateway, whose sends leave from {@code home}. */
    private Hosted hostedAt(Service home, Peer target) {
        for (int attempt = 0; attempt < 60; attempt++) {
            Hosted peer = peers.hosted(first, Map.of("throttle", "wow"));
            double before = home.metric("shardwire_gateway_deliveries_total");
            peer.send(target.id(), "where from?");
            if (home.metric("shardwire_gateway_deliveries_total") > before) {
                return peer;
            }
        }
        throw new AssertionError("No hosted peer sends through " + home);
    }

    private static void sendUntilDelivered(ObjectPeer sender, Map<String, Object> frame) {
        await().until(() -> outcome(sender.socket().request(frame)).equals("delivered"));
    }
}
