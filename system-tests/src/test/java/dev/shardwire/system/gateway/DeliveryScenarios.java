package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.PacketPeer.packetsOf;
import static dev.shardwire.system.gateway.Peers.outcome;
import static dev.shardwire.system.gateway.Peers.sendFrame;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.gateway.Peers.Hosted;
import dev.shardwire.system.gateway.Peers.ObjectPeer;
import dev.shardwire.system.gateway.Peers.Peer;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestJson;
import dev.shardwire.testkit.TestSocket;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

abstract class DeliveryScenarios extends TwoGateways {
    private static final JsonNode PROFILE = TestJson.parse("""
            {"name": "Éowyn 霧 🦉 ^~", "story": "%s", "id": 9007199254740993, "none": null, "list": [], "map": {},
             "ratio": 0.3333333333333333, "lua": {"$table": [[true, {"$bytes": "/wA="}]]}}""".formatted("é ^".repeat(300)));

    DeliveryScenarios(Suite suite) {
        super(suite);
    }

    @ParameterizedTest(name = "across gateways: {0}")
    @ValueSource(booleans = {false, true})
    void everyKindOfPeerReachesEveryKind(boolean across) {
        List<Function<Service, Peer>> kinds = List.of(peers::hosted, peers::object, peers::packet);
        for (var senderKind : kinds) {
            for (var targetKind : kinds) {
                Peer sender = senderKind.apply(first);
                Peer target = targetKind.apply(across ? second : first);
                assertThat(sender.send(target.id(), PROFILE)).isEqualTo("delivered");
                JsonNode arrived = target.receive();
                assertThat(arrived.get("sender").asString()).isEqualTo(sender.id());
                assertThat(arrived.get("prefix").asString()).isEqualTo("NOTE");
                assertThat(arrived.get("data")).isEqualTo(PROFILE);
                // This one is serialized only if its route needs packets.
                assertThat(sender.send(target.id(), PROFILE.get("story"))).isEqualTo("delivered");
                assertThat(target.receive().get("data")).isEqualTo(PROFILE.get("story"));
            }
            assertThat(senderKind.apply(first).send("nobody", 1)).isEqualTo("peer-offline");
        }
    }

    @Test
    void aSocketGetsOnlyThePrefixesThatItListensTo() {
        ObjectPeer sender = peers.object(first);
        ObjectPeer target = peers.object(second.http(), Peers.newId(), "&listen=CARD,ROLL");
        assertThat(sender.send(target.id(), 1)).isEqualTo("no-handler");
        target.socket().ok(Map.of("type", "listen", "prefix", "NOTE"));
        JsonNode ok = sender.socket().ok(sendFrame(target.id(), 2));
        assertThat(target.receive().get("id")).isEqualTo(ok.get("id"));
        target.socket().ok(Map.of("type", "unlisten", "prefix", "NOTE"));
        assertThat(sender.send(target.id(), 3)).isEqualTo("no-handler");
        sender.socket().ok(sendFrame(target.id(), 4, "prefix", "ROLL"));
        assertThat(target.receive().get("data").asInt()).isEqualTo(4);
    }

    @Test
    void messagesKeepTheirOrderWithAndWithoutKeys() {
        ObjectPeer sender = peers.object(first);
        ObjectPeer target = peers.object(second);
        for (int i = 0; i < 300; i++) {
            sender.socket().send(sendFrame(target.id(), i, "ref", i, "key", i % 3 == 0 ? "k" + i : null));
        }
        assertThat(target.socket().await("object", 300))
                .map(frame -> frame.get("data").asInt())
                .isEqualTo(IntStream.range(0, 300).boxed().toList());
        assertThat(sender.socket().await("ok", 300)).doesNotHaveDuplicates();
    }

    @Test
    void aKeyHoldsAfterBothPeersHaveMovedAndAfterTheTargetHasLeft() {
        ObjectPeer sender = peers.object(first);
        ObjectPeer target = peers.object(second);
        JsonNode original = sender.socket().ok(sendFrame(target.id(), "once", "key", "k"));
        JsonNode other = sender.socket().ok(sendFrame(target.id(), "other", "key", "k2"));
        target.socket().await("object", 2);

        ObjectPeer movedSender = peers.object(second.http(), sender.id(), "");
        ObjectPeer movedTarget = peers.object(first.http(), target.id(), "&listen=*");
        assertThat(movedSender
                        .socket()
                        .ok(sendFrame(target.id(), "once", "key", "k"))
                        .get("id"))
                .isEqualTo(original.get("id"));
        peers.object(first).socket().ok(sendFrame(target.id(), "another sender", "key", "k"));
        assertThat(movedTarget.receive().get("data").asString()).isEqualTo("another sender");

        movedTarget.socket().close(1000);
        assertThat(movedSender
                        .socket()
                        .ok(sendFrame(target.id(), "other", "key", "k2"))
                        .get("id"))
                .isEqualTo(other.get("id"));
    }

    @Test
    void aKeyWhoseMessageFailedMayBeUsedAgain() {
        ObjectPeer sender = peers.object(first);
        ObjectPeer target = peers.object(second.http(), Peers.newId(), "");
        assertThat(outcome(sender.socket().request(sendFrame(target.id(), 1, "key", "k"))))
                .isEqualTo("no-handler");
        target.socket().ok(Map.of("type", "listen", "prefix", "*"));
        sender.socket().ok(sendFrame(target.id(), 1, "key", "k"));
        assertThat(target.receive().get("data").asInt()).isEqualTo(1);
    }

    @Test
    void anIgnoredSenderIsToldDeliveredAndReachesNobody() {
        ObjectPeer pest = peers.object(first);
        ObjectPeer friend = peers.object(first);
        ObjectPeer socket = peers.object(second);
        socket.socket().ok(Map.of("type", "ignore", "peers", List.of(pest.id())));
        Hosted hosted = peers.hosted(second, Map.of("ignore", List.of(pest.id())));
        double before = total("shardwire_dropped_total", "reason", "ignored");
        for (Peer target : List.of(socket, hosted)) {
            assertThat(pest.send(target.id(), "spam")).isEqualTo("delivered");
            friend.send(target.id(), "hello");
            assertThat(target.receive().get("data").asString()).isEqualTo("hello");
        }
        assertThat(total("shardwire_dropped_total", "reason", "ignored")).isEqualTo(before + 2);
    }

    @ParameterizedTest(name = "on another gateway: {0}")
    @ValueSource(booleans = {false, true})
    void aSecondLoginSupersedesTheFirstAndKeepsItsRoute(boolean elsewhere) {
        ObjectPeer earlier = peers.object(first);
        ObjectPeer later = peers.object((elsewhere ? second : first).http(), earlier.id(), "&listen=*");
        assertThat(earlier.socket().awaitClose()).isEqualTo(new TestSocket.Close(4003, "superseded"));
        earlier.socket().abort();
        for (Service gateway : List.of(first, second)) {
            assertThat(peers.object(gateway).send(later.id(), "still there")).isEqualTo("delivered");
            assertThat(later.receive().get("data").asString()).isEqualTo("still there");
        }
    }

    @ParameterizedTest(name = "across gateways: {0}")
    @ValueSource(booleans = {false, true})
    void aTargetThatLeavesInMidTransferFailsEachMessageOnceAndFreesItsPackets(boolean across) {
        ObjectPeer sender = peers.object(first.http(), Peers.newId(), "&throttle=wow");
        ObjectPeer target = peers.object(across ? second : first);
        for (int ref = 1; ref <= 3; ref++) {
            sender.socket().send(sendFrame(target.id(), "x".repeat(100_000), "ref", ref));
        }
        sender.socket().ok(sendFrame(target.id(), "overtakes", "priority", "alert"));
        assertThat(target.receive().get("data").asString()).isEqualTo("overtakes");
        assertThat(first.metric("shardwire_gateway_queued_bytes", "priority", "BULK"))
                .isGreaterThan(300_000);

        target.socket().close(1000);
        assertThat(sender.socket().await("error", 3))
                .map(error -> error.get("ref") + " " + outcome(error))
                .containsExactly("1 peer-offline", "2 peer-offline", "3 peer-offline");
        assertThat(first.metric("shardwire_gateway_queued_bytes", "priority", "BULK"))
                .isZero();
        assertThat(sender.send(target.id(), "x".repeat(100_000))).isEqualTo("peer-offline");
        assertThat(sender.socket().drain()).isEmpty();
    }

    @Test
    void aPeerThatDoesNotReadHurtsNeitherItsSenderNorTheLinkAndCannotBePushedOut() {
        ObjectPeer sender = peers.object(first);
        ObjectPeer stalled = peers.object(second);
        ObjectPeer healthy = peers.object(second);
        stalled.socket().stopReading();
        double closedBefore = second.metric("shardwire_socket_closes_total", "reason", "slow-consumer");
        String large = "x".repeat(1_000_000);
        int sent = 0;
        while (sent < 28) {
            for (int i = 0; i < 4; i++) {
                sender.socket().send(sendFrame(stalled.id(), large, "ref", sent++));
            }
            assertThat(sender.send(healthy.id(), sent)).isEqualTo("delivered");
            assertThat(healthy.receive().get("data").asInt()).isEqualTo(sent);
        }
        assertThat(second.metric("shardwire_socket_closes_total", "reason", "slow-consumer"))
                .isEqualTo(closedBefore);

        stalled.socket().abort();
        List<String> outcomes = IntStream.range(0, sent)
                .mapToObj(ref -> outcome(sender.socket().awaitRef(ref)))
                .toList();
        // What was still queued certainly did not arrive; only what was in mid-write is in doubt.
        assertThat(outcomes)
                .contains("queue-full", "peer-offline")
                .isSubsetOf("delivered", "queue-full", "link-lost", "peer-offline");
        assertThat(sender.socket().drain()).isEmpty();
    }

    @Test
    void neitherALateDialNorAReturningClientReplacesTheHolder() {
        String id = Peers.newId();
        ObjectPeer holder = peers.object(first.http(), id, "&listen=*&session=a&attempt=2");
        for (String late : List.of("&session=a&attempt=1", "&session=b&attempt=9&resume=true")) {
            assertThat(second.http()
                            .socket("/v1/ws?peer=" + Http.escape(id) + late)
                            .awaitClose()
                            .code())
                    .isEqualTo(4003);
            assertThat(peers.object(second).send(id, late)).isEqualTo("delivered");
            assertThat(holder.receive().get("data").asString()).isEqualTo(late);
        }
        peers.object(second.http(), id, "&session=a&attempt=3&resume=true");
        assertThat(holder.socket().awaitClose().code()).isEqualTo(4003);
    }

    @Test
    void noMessageHasThePrefixThatStandsForAll() {
        ObjectPeer peer = peers.object(first);
        assertThat(outcome(peer.socket().request(sendFrame(peer.id(), 1, "prefix", "*"))))
                .isEqualTo("bad-request");
        Peers.PacketPeer lua = peers.packet(first);
        lua.write(peer.id(), Peers.PacketPeer.packet(1, true, "^1^T^N1^S*^t^^"));
        assertThat(lua.nextOutcome()).isEqualTo("bad-request");
    }

    @Test
    void relayComesBackAndPrintGoesNowhere() {
        ObjectPeer peer = peers.object(first);
        JsonNode printed = peer.socket().ok(sendFrame(peer.id(), "well met", "interface", "print"));
        assertThat(printed.get("state").asString()).isEqualTo("printed");
        assertThat(printed.at("/printed/0").binaryValue())
                .isEqualTo(packetsOf(1, "well~`met").get(0));
        assertThat(first.log()).contains(printed.at("/printed/0").asString());

        peer.socket().ok(sendFrame("nobody", "echo", "interface", "RELAY"));
        assertThat(peer.receive().get("data").asString()).isEqualTo("echo");
    }
}
