package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.message;
import static dev.shardwire.system.gateway.Peers.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.gateway.Peers.Hosted;
import dev.shardwire.system.gateway.Peers.ObjectPeer;
import dev.shardwire.system.gateway.Peers.PacketPeer;
import dev.shardwire.system.gateway.Peers.Peer;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

abstract class GroupScenarios extends TwoGateways {
    private final Http router = suite.bus(0).http();
    private final String realm = "/" + Peers.newId();

    GroupScenarios(Suite suite) {
        super(suite);
    }

    @Test
    void aGroupMessageReachesItsGroupAndNoOtherHoweverItWasPublished() {
        String guild = realm + "/guild";
        ObjectPeer inGuild = member(first, guild);
        ObjectPeer inTwoBelow = member(second, guild + "/officers", guild + "/recruits");
        ObjectPeer above = member(second, realm);
        ObjectPeer lookalike = member(first, guild + "hall");
        PacketPeer lua = peers.packet(second);
        lua.socket().ok(Map.of("type", "join", "bus", guild));
        Map<String, Object> payload = Map.of("prefix", "NOTE", "data", "server");

        Hosted sender = peers.hosted(first);
        for (int repeat = 0; repeat < 2; repeat++) {
            sender.post("", message(guild, "peer", "key", "k")).expect(200);
        }
        assertThat(peers.packet(first).send(guild + "/", "packets")).isEqualTo("delivered");
        publish(guild, payload, guild);
        publish(guild, payload, null);
        publish(guild, payload, realm);
        publish(guild + "/officers", "no prefix", null);
        publish(realm, Map.of("prefix", "NOTE", "data", "everyone"), null);

        for (Peer member : List.of(inGuild, inTwoBelow, lua)) {
            List<JsonNode> got =
                    IntStream.range(0, 6).mapToObj(i -> member.receive()).toList();
            assertThat(got)
                    .map(frame -> frame.get("data").asString())
                    .containsExactly("peer", "packets", "server", "server", "server", "everyone");
            assertThat(got.get(0).get("sender").asString()).isEqualTo(sender.id());
            assertThat(got.get(2).get("sender").asString()).isEqualTo(guild);
        }
        for (Peer outsider : List.of(above, lookalike)) {
            assertThat(outsider.receive().get("group").asString()).isEqualTo(realm);
        }
    }

    @Test
    void aMemberThatLeavesOrIgnoresHearsNoMore() {
        ObjectPeer leaver = member(first, realm + "/a", realm + "/b");
        ObjectPeer stayer = member(first, realm + "/a");
        ObjectPeer pest = peers.object(second);
        leaver.socket().ok(Map.of("type", "leave", "bus", realm + "/a"));
        leaver.socket().ok(Map.of("type", "ignore", "peers", List.of(pest.id())));
        stayer.send(realm + "/a", "a");
        pest.send(realm + "/b", "spam");
        stayer.send(realm + "/b", "b");
        assertThat(stayer.receive().get("data").asString()).isEqualTo("a");
        assertThat(leaver.receive().get("data").asString()).isEqualTo("b");
    }

    @Test
    void membersStayWithARenamedBusAndAreToldWhenItIsDeleted() {
        ObjectPeer old = member(first, realm + "/raid");
        String id = router.post("/v1/buses", Map.of("path", realm + "/raid"))
                .json()
                .get("id")
                .asString();
        router.patch("/v1/buses/" + id, Map.of("name", "done")).expect(200);
        ObjectPeer fresh = member(first, realm + "/raid");
        fresh.send(realm + "/raid", "new raid");
        fresh.send(realm + "/done", "old raid");
        assertThat(old.receive().get("data").asString()).isEqualTo("old raid");
        assertThat(fresh.receive().get("data").asString()).isEqualTo("new raid");

        router.delete("/v1/buses/" + id).expect(204);
        assertThat(outcome(old.socket().await("error"))).isEqualTo("bus-gone");
        JsonNode refused = old.socket().request(Peers.sendFrame(realm + "/done", 1));
        assertThat(outcome(refused)).isEqualTo("not-found");
        assertThat(refused.get("detail").asString()).startsWith("'target' names no bus");
        assertThat(outcome(old.socket().request(Map.of("type", "join", "bus", realm + "/done"))))
                .isEqualTo("not-found");
    }

    @Test
    void aMemberIsToldOfEachMoveOnceAndBeforeTheNextMessage() {
        String raid = realm + "/raid";
        ObjectPeer member = member(first, raid);
        String id =
                router.post("/v1/buses", Map.of("path", raid)).json().get("id").asString();

        for (String name : List.of("done", "raid")) {
            String path = realm + "/" + name;
            router.patch("/v1/buses/" + id, Map.of("name", name)).expect(200);
            publish(path, Map.of("prefix", "NOTE"), null);
            JsonNode moved = member.socket().next();
            assertThat(List.of("type", "group", "bus"))
                    .map(field -> moved.path(field).asString())
                    .containsExactly("moved", raid, path);
            assertThat(member.socket().next().get("type").asString()).isEqualTo("object");

            ObjectPeer newcomer = member(first, path);
            publish(path, Map.of("prefix", "NOTE"), null);
            for (ObjectPeer peer : List.of(member, newcomer)) {
                assertThat(peer.socket().next().get("type").asString()).isEqualTo("object");
            }
        }
    }

    @Test
    void aMemberThatJoinsTheNewBusAtAnOldPathIsToldThatItsGroupIsThereAgain() {
        String raid = realm + "/raid";
        ObjectPeer member = member(first, raid);
        String id =
                router.post("/v1/buses", Map.of("path", raid)).json().get("id").asString();
        router.patch("/v1/buses/" + id, Map.of("name", "done")).expect(200);
        publish(realm + "/done", Map.of("prefix", "NOTE"), null);
        assertThat(member.socket().await("moved").get("bus").asString()).isEqualTo(realm + "/done");
        ObjectPeer newcomer = member(first, raid);
        publish(raid, Map.of("prefix", "NOTE"), null);
        newcomer.receive();

        member.socket().ok(Map.of("type", "join", "bus", raid));
        publish(raid, Map.of("prefix", "NOTE"), null);

        assertThat(member.socket().await("moved").get("bus").asString()).isEqualTo(raid);
    }

    private ObjectPeer member(Service gateway, String... buses) {
        ObjectPeer peer = peers.object(gateway);
        for (String bus : buses) {
            router.post("/v1/buses", Map.of("path", bus));
            peer.socket().ok(Map.of("type", "join", "bus", bus));
        }
        return peer;
    }

    private void publish(String bus, Object data, String within) {
        Map<String, Object> body = new HashMap<>(Map.of("bus", bus, "topic", "p2p.group", "data", data));
        body.put("within", within);
        router.post("/v1/messages", body).expect(202);
    }
}
