package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.PacketPeer.packet;
import static dev.shardwire.system.gateway.Peers.PacketPeer.packetsOf;
import static dev.shardwire.system.gateway.Peers.message;
import static dev.shardwire.system.gateway.Peers.outcome;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.shardwire.system.gateway.Peers.ObjectPeer;
import dev.shardwire.system.gateway.Peers.PacketPeer;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Project;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestJson;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

abstract class PacketScenarios extends TwoGateways {
    PacketScenarios(Suite suite) {
        super(suite);
    }

    @Test
    void theOriginalsRecordedPacketsGoInInterleaved() throws IOException {
        List<JsonNode> recorded = Files.readAllLines(
                        Project.root().resolve("p2p-gateway/src/test/resources/vectors/trp-packets.jsonl"))
                .stream()
                .map(TestJson::parse)
                .toList();
        List<List<byte[]>> packets = recorded.stream()
                .map(line -> line.get("packets")
                        .valueStream()
                        .map(JsonNode::binaryValue)
                        .toList())
                .toList();
        PacketPeer sender = peers.packet(first);
        ObjectPeer json = peers.object(second);
        PacketPeer lua = peers.packet(second);
        int longest = packets.stream().mapToInt(List::size).max().orElseThrow();
        // Each message ends in the last round, so all are open together and they finish in order.
        for (int fromEnd = longest; fromEnd > 0; fromEnd--) {
            for (List<byte[]> message : packets) {
                if (message.size() >= fromEnd) {
                    sender.write(json.id(), message.get(message.size() - fromEnd));
                    sender.write(lua.id(), message.get(message.size() - fromEnd));
                }
            }
        }
        for (int i = 0; i < recorded.size(); i++) {
            JsonNode arrived = json.receive();
            assertThat(arrived.get("prefix")).isEqualTo(recorded.get(i).get("prefix"));
            assertThat(arrived.get("data")).isEqualTo(recorded.get(i).get("data"));
            PacketPeer.Received passed = lua.read();
            assertThat(passed.packets()).containsExactlyElementsOf(packets.get(i));
            assertThat(passed.priority()).isEqualTo(1);
        }
        assertThat(sender.socket().await("delivered", 2 * recorded.size())).doesNotHaveDuplicates();
    }

    @Test
    void halfAMessageAndAReconnectWithTheSameIdSpliceNothing() {
        PacketPeer sender = peers.packet(first);
        PacketPeer target = peers.packet(second);
        List<byte[]> old = packetsOf(7, "a".repeat(1000));
        sender.write(target.id(), old.subList(0, 2));
        sender.socket().close(1000);

        PacketPeer back = peers.packet(first.http(), sender.id());
        back.write(target.id(), old.subList(2, old.size()));
        assertThat(back.nextOutcome()).isEqualTo("malformed");
        back.write(target.id(), packetsOf(7, "b".repeat(1000)));
        assertThat(back.nextOutcome()).isEqualTo("delivered");
        assertThat(target.receive().get("data").asString()).isEqualTo("b".repeat(1000));
    }

    @Test
    void idsThatWrapWithABagOpenFailTheOldMessageAndDeliverTheNew() {
        PacketPeer sender = peers.packet(first);
        ObjectPeer target = peers.object(second);
        sender.write(target.id(), packetsOf(1, "a".repeat(1000)).get(0));
        sender.write(target.id(), packetsOf(1, "b".repeat(1000)));
        assertThat(List.of(sender.nextOutcome(), sender.nextOutcome())).containsExactly("bag-abandoned", "delivered");
        assertThat(target.receive().get("data").asString()).isEqualTo("b".repeat(1000));
    }

    @Test
    void aDamagedPacketCannotShortenAString() {
        PacketPeer sender = peers.packet(first);
        ObjectPeer target = peers.object(first);
        List<byte[]> packets = packetsOf(1, "a".repeat(1000));
        packets.get(2)[2] = 9;
        sender.write(target.id(), packets);
        sender.write(target.id(), packetsOf(1, "next"));
        assertThat(List.of(sender.nextOutcome(), sender.nextOutcome())).containsExactly("bag-abandoned", "delivered");
        assertThat(outcome(sender.socket().await("error"))).isEqualTo("bad-packet");
        assertThat(target.receive().get("data").asString()).isEqualTo("next");
    }

    @Test
    void aPeerThatNeverEndsItsBagsHurtsNobodyElse() {
        PacketPeer hoarder = peers.packet(first);
        PacketPeer honest = peers.packet(first);
        ObjectPeer target = peers.object(first);
        for (int i = 0; i <= 256; i++) {
            hoarder.write(
                    i == 0 ? target.id() : "target" + i,
                    packetsOf(1, "a".repeat(1000)).get(0));
        }
        assertThat(hoarder.nextOutcome()).isEqualTo("bags-full");
        assertThat(honest.send(target.id(), "b".repeat(1000))).isEqualTo("delivered");

        assertThat(hoarder.socket().await("error", 256))
                .allMatch(error -> outcome(error).equals("bag-expired"));
        await().until(() -> first.metric("shardwire_gateway_open_bags") == 0);
        hoarder.write(target.id(), packetsOf(1, "a".repeat(1000)).subList(1, 5));
        assertThat(hoarder.send(target.id(), "after")).isEqualTo("delivered");
        assertThat(target.socket().await("object", 2))
                .map(frame -> frame.get("data").asString())
                .containsExactly("b".repeat(1000), "after");

        for (int i = 0; i < 1_026; i++) {
            hoarder.write("again" + i, packet(1, false, "^1"));
        }
        assertThat(hoarder.socket().awaitClose().reason()).isEqualTo("too-many-bags");
    }

    @Test
    void aMessageMayBeOneMebibyteButNotAByteMore() {
        PacketPeer packets = peers.packet(first);
        ObjectPeer objects = peers.object(first);
        ObjectPeer target = peers.object(second);
        int wrapping = "^1^T^N1^SNOTE^N2^S^t^^".length();
        for (int over = -1; over <= 1; over++) {
            int length = (1 << 20) + over - wrapping;
            String expected = over > 0 ? "too-large" : "delivered";
            packets.write(target.id(), packetsOf(1, "x".repeat(length)));
            assertThat(packets.nextOutcome()).isEqualTo(expected);
            // A space takes two bytes once serialized, which keeps the frame itself under the limit.
            assertThat(objects.send(target.id(), " ".repeat(200) + "x".repeat(length - 400)))
                    .isEqualTo(expected);
            if (over <= 0) {
                assertThat(target.receive().get("data").asString().length()).isEqualTo(length);
                assertThat(target.receive().get("data").asString().length()).isEqualTo(length - 200);
            }
        }
    }

    @Test
    void aHostedPeerHasNoPacketSocket() {
        PacketPeer peer = peers.packet(first);
        second.http().put("/v1/peers/" + Http.escape(peer.id()), Map.of()).expect(201);
        assertThat(peer.socket().awaitClose().reason()).isEqualTo("peer-hosted");
        assertThatThrownBy(() -> peers.packet(first.http(), peer.id())).hasMessageContaining("peer-hosted");
    }
}
