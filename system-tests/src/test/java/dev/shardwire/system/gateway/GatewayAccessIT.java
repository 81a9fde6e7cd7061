package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.PacketPeer.packet;
import static dev.shardwire.system.gateway.Peers.PacketPeer.packetsOf;
import static dev.shardwire.system.gateway.Peers.message;
import static dev.shardwire.system.gateway.Peers.outcome;
import static java.util.Collections.singletonMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.system.gateway.Peers.Hosted;
import dev.shardwire.system.gateway.Peers.ObjectPeer;
import dev.shardwire.system.gateway.Peers.PacketPeer;
import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@SharedSuite(Setup.TOKEN_MODE)
@Tag("slow")
class GatewayAccessIT {
    @RegisterExtension
    final Peers peers = new Peers();

    private final Suite suite;

    GatewayAccessIT(Suite suite) {
        this.suite = suite;
    }

    @BeforeAll
    static void createBuses(Suite suite) {
        for (String path : List.of("/realm/guild/a", "/realm/guild/b", "/realm/guildhall")) {
            suite.bus(0)
                    .http()
                    .token(suite.tokens().admin())
                    .post("/v1/buses", Map.of("path", path))
                    .expect(201);
        }
    }

    @Test
    void aTokenThatNamesNoPeerIsToldWhichClaimItLacks() {
        Http nobody = suite.gateway(0).http().token(suite.tokens().mint("", "peer", singletonMap("sub", null)));

        for (String path : List.of("/v1/ws", "/v1/packets")) {
            assertThatExceptionOfType(TestSocket.Refused.class)
                    .isThrownBy(() -> nobody.socket(path))
                    .satisfies(refused -> assertThat(refused.reply().expect(400).body())
                            .contains("names no peer", "shardwire.auth.claims.subject"));
        }
    }

    @Test
    void aPeersTokenActsAsThatPeerAndNoOther() {
        Http admin = suite.gateway(0).http().token(suite.tokens().mint("ops", "peer:admin"));
        admin.put("/v1/peers/bob", Map.of()).expect(201);
        Http alice = as(0, "alice");
        alice.put("/v1/peers/alice", Map.of()).expect(201);
        assertThat(admin.put("/v1/peers/third", Map.of()).expect(429).code()).isEqualTo("too-many");
        ObjectPeer carol = peers.object(as(1, "carol"), "carol", "&listen=*");
        for (int gateway = 0; gateway < 2; gateway++) {
            assertThat(new Hosted(as(gateway, "alice"), "alice").send("carol", 1))
                    .isEqualTo("delivered");
            assertThat(carol.receive().get("sender").asString()).isEqualTo("alice");
            assertThat(new Hosted(as(gateway, "alice"), "alice").send("/realm", 1))
                    .isEqualTo("forbidden");
        }

        List.of(
                        alice.put("/v1/peers/bob", Map.of()),
                        alice.get("/v1/peers/bob"),
                        alice.delete("/v1/peers/bob"),
                        alice.post("/v1/peers/bob/messages", message("alice", 1)),
                        alice.get("/v1/peers/bob/messages/any"),
                        alice.get("/v1/peers/bob/inbox"),
                        alice.delete("/v1/peers/bob/inbox?upTo=any"),
                        alice.get("/v1/peers"))
                .forEach(reply -> reply.expect(403));
        for (String path : List.of("/v1/ws?peer=bob", "/v1/packets?peer=dave", "/v1/link")) {
            assertThatThrownBy(() -> alice.socket(path)).hasMessageStartingWith("403");
            assertThatThrownBy(() -> suite.gateway(0).http().socket(path)).hasMessageStartingWith("401");
        }
        assertThatThrownBy(() -> admin.socket("/v1/link")).hasMessageStartingWith("403");

        // The suite hosts only two peers.
        List.of("alice", "bob")
                .forEach(peer -> admin.delete("/v1/peers/" + peer).expect(204));
    }

    @Test
    void groupsAreClosedButForTheBusesClaim() {
        ObjectPeer stranger = peers.object(as(0, "stranger"), "stranger", "");
        assertThat(join(stranger, "/realm/guild")).isEqualTo("forbidden");
        assertThat(stranger.send("/realm/guild", 1)).isEqualTo("forbidden");
        assertThat(peers.packet(as(0, "lua"), "lua").send("/realm/guild", 1)).isEqualTo("forbidden");

        ObjectPeer member = peers.object(as(1, "member", "/realm/guild"), "member", "&listen=*");
        for (String outside : List.of("/realm", "/realm/guildhall")) {
            assertThat(join(member, outside)).isEqualTo("forbidden");
            assertThat(member.send(outside, 1)).isEqualTo("forbidden");
        }
        member.socket().ok(Map.of("type", "join", "bus", "/realm/guild/a"));
        assertThat(member.send("/realm/guild", "hail")).isEqualTo("delivered");
        assertThat(member.receive().get("data").asString()).isEqualTo("hail");
    }

    @Test
    void aMemberLosesAGroupThatMovesOutsideItsClaim() {
        Http router = suite.bus(0).http().token(suite.tokens().admin());
        String bus = router.post("/v1/buses", Map.of("path", "/camp/tent"))
                .json()
                .get("id")
                .asString();
        router.post("/v1/buses", Map.of("path", "/staff")).expect(201);
        ObjectPeer player = peers.object(as(0, "player", "/camp"), "player", "&listen=*");
        ObjectPeer warden = peers.object(as(0, "warden", "/camp", "/staff"), "warden", "&listen=*");
        List.of(player, warden).forEach(peer -> peer.socket().ok(Map.of("type", "join", "bus", "/camp/tent")));

        router.post("/v1/detach", Map.of("bus", bus)).expect(200);
        router.post("/v1/attach", Map.of("parent", "/staff", "child", bus)).expect(200);
        assertThat(warden.send("/staff", "secret")).isEqualTo("delivered");

        assertThat(warden.receive().get("data").asString()).isEqualTo("secret");
        assertThat(outcome(player.socket().await("error"))).isEqualTo("forbidden");
        player.socket().request(Map.of("type", "ping"));
        assertThat(player.socket().drain()).isEmpty();
    }

    @Test
    void whatOneSocketHoldsIsCapped() {
        ObjectPeer peer = peers.object(as(0, "greedy", "/realm"), "greedy", "&listen=A");
        peer.socket().ok(Map.of("type", "listen", "prefix", "B"));
        assertThat(outcome(peer.socket().request(Map.of("type", "listen", "prefix", "C"))))
                .isEqualTo("too-many");
        peer.socket().ok(Map.of("type", "join", "bus", "/realm/guild/a"));
        peer.socket().ok(Map.of("type", "join", "bus", "/realm/guild/b"));
        assertThat(join(peer, "/realm")).isEqualTo("too-many");
        peer.socket().ok(Map.of("type", "ignore", "peers", List.of("a", "b")));
        assertThat(outcome(peer.socket().request(Map.of("type", "ignore", "peers", List.of("a", "b", "c")))))
                .isEqualTo("too-many");
    }

    @Test
    void whenTheGatewayIsFullOfBagsTheLargestHolderLosesThem() {
        PacketPeer honest = peers.packet(as(0, "honest"), "honest");
        PacketPeer hoarder = peers.packet(as(0, "hoarder"), "hoarder");
        List<byte[]> message = packetsOf(1, "a".repeat(300));
        IntStream.rangeClosed(1, 7).forEach(id -> hoarder.write("anyone", packet(id, false, "^1")));
        hoarder.socket().request(Map.of("type", "ping"));
        honest.write(honest.id(), message);
        assertThat(honest.nextOutcome()).isEqualTo("delivered");
        assertThat(hoarder.socket().await("error", 7))
                .allMatch(error -> outcome(error).equals("bags-full"));
    }

    private static String join(ObjectPeer peer, String bus) {
        return outcome(peer.socket().request(Map.of("type", "join", "bus", bus)));
    }

    private Http as(int gateway, String peer, String... buses) {
        Map<String, ?> claims = buses.length == 0 ? Map.of() : Map.of("buses", List.of(buses));
        return suite.gateway(gateway).http().token(suite.tokens().mint(peer, "peer", claims));
    }
}
