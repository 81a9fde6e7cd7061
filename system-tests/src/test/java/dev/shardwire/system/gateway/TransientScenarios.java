package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.frame;
import static dev.shardwire.system.gateway.Peers.message;
import static dev.shardwire.system.gateway.Peers.newId;
import static dev.shardwire.system.gateway.Peers.outcome;
import static dev.shardwire.system.gateway.Peers.sendFrame;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.gateway.Peers.Hosted;
import dev.shardwire.system.gateway.Peers.ObjectPeer;
import dev.shardwire.system.gateway.Peers.PacketPeer;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestJson;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

abstract class TransientScenarios extends TwoGateways {
    TransientScenarios(Suite suite) {
        super(suite);
    }

    @Test
    void oneReachesAHostedPeersSocketButNeverItsInbox() {
        Hosted target = peers.hosted(first);
        ObjectPeer sender = peers.object(first);
        assertThat(outcome(sender.socket().request(unstored(target.id(), 0)))).isEqualTo("peer-offline");

        ObjectPeer connected = peers.object(second.http(), target.id(), "");
        IntStream.range(0, 100).forEach(n -> sender.socket().send(unstored(target.id(), n)));
        List<JsonNode> got = connected.socket().await("object", 100);
        assertThat(got)
                .map(frame -> frame.get("data").asInt())
                .isEqualTo(IntStream.range(0, 100).boxed().toList());
        assertThat(got)
                .allMatch(frame -> frame.get("transient").asBoolean() && !frame.has("id") && !frame.has("cursor"));
        target.post("", message(sender.id(), "posted", "transient", true)).expect(202);
        assertThat(sender.receive().get("data").asString()).isEqualTo("posted");
        assertThat(target.inbox("").get("messages")).isEmpty();

        PacketPeer lua = peers.packet(second);
        sender.socket().ok(unstored(lua.id(), "here"));
        assertThat(lua.receive().get("data").asString()).isEqualTo("here");
    }

    @Test
    void whatOnlyAStoredMessageCanHaveIsRefused() {
        ObjectPeer sender = peers.object(first);
        assertThat(sender.socket()
                        .request(unstored(sender.id(), 1, "key", "k"))
                        .get("detail")
                        .asString())
                .contains("leave out 'key'");
        assertThat(sender.socket()
                        .request(sendFrame(sender.id(), 1, "replaces", "me"))
                        .get("detail")
                        .asString())
                .contains("needs 'transient'");
        assertThat(outcome(sender.socket()
                        .request(unstored(
                                peers.object(second.http(), newId(), "").id(), 1))))
                .isEqualTo("no-handler");
    }

    @Test
    void aMemberOfTwoGroupsGetsOneCopyAndTheLogNone() {
        String realm = newBus("");
        ObjectPeer sender = peers.object(first);
        ObjectPeer member = peers.object(second);
        List.of(newBus(realm), newBus(realm)).forEach(group -> member.socket().ok(frame("join", "bus", group)));

        sender.socket().ok(unstored(realm, 1, "replaces", "me"));
        assertThat(member.receive()).isEqualTo(TestJson.parse("""
                {"type":"object","transient":true,"sender":"%s","prefix":"NOTE","group":"%s","replaces":"me","data":1}""".formatted(sender.id(), realm)));
        sender.socket().ok(unstored(realm, 2));
        assertThat(member.receive().get("data").asInt()).isEqualTo(2);
        suite.bus(0)
                .http()
                .post(
                        "/v1/messages",
                        Map.of(
                                "bus",
                                realm,
                                "topic",
                                "p2p.group",
                                "transient",
                                true,
                                "replaces",
                                "all",
                                "data",
                                Map.of("prefix", "POS", "data", 3)))
                .expect(202);
        JsonNode fromServer = member.receive();
        assertThat(List.of(
                        fromServer.get("data").asString(),
                        fromServer.get("replaces").asString()))
                .containsExactly("3", "all");
        assertThat(suite.bus(0).http().get("/v1/messages?bus=" + realm).json().get("messages"))
                .isEmpty();
    }

    @Test
    void aSlowReaderStaysAndEndsAtTheLatest() {
        ObjectPeer sender = peers.object(first);
        ObjectPeer reader = peers.object(first);
        reader.socket().stopReading();
        int count = 300;
        String padding = "x".repeat(100_000);
        IntStream.rangeClosed(1, count)
                .forEach(n -> sender.socket().ok(unstored(reader.id(), List.of(n, padding), "replaces", "me")));

        reader.socket().resumeReading();
        int last = 0;
        int received = 0;
        while (last < count) {
            JsonNode next = reader.receive();
            assertThat(next.at("/data/0").asInt())
                    .isEqualTo(last + 1 + next.path("skipped").asInt(0));
            last = next.at("/data/0").asInt();
            received++;
        }
        assertThat(received).isLessThan(count);
    }

    private static Map<String, Object> unstored(String target, Object data, Object... more) {
        Map<String, Object> frame = sendFrame(target, data, more);
        frame.put("transient", true);
        return frame;
    }
}
