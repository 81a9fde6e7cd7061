package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.message;
import static dev.shardwire.system.gateway.Peers.sendFrame;
import static dev.shardwire.system.shared.Setup.MAX_INBOX_BYTES;
import static dev.shardwire.system.shared.Setup.MAX_INBOX_MESSAGES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.system.gateway.Peers.Hosted;
import dev.shardwire.system.gateway.Peers.ObjectPeer;
import dev.shardwire.testkit.EventStream;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

abstract class HostingScenarios extends TwoGateways {
    HostingScenarios(Suite suite) {
        super(suite);
    }

    @Test
    void readingRemovesNothingAndAcknowledgingDoes() {
        Hosted peer = peers.hosted(first);
        List.of("a", "b", "c").forEach(text -> peer.send(peer.id(), text));
        JsonNode page = peer.via(second).inbox("?limit=2");
        String cursor = page.get("cursor").asString();
        assertThat(texts(page.get("messages"), "data")).containsExactly("a", "b");
        assertThat(texts(peer.inbox("").get("messages"), "data")).containsExactly("a", "b", "c");
        assertThat(texts(peer.inbox("?after=" + cursor).get("messages"), "data"))
                .containsExactly("c");
        first.http().delete(peer.path("/inbox?upTo=" + cursor)).expect(204);
        assertThat(texts(peer.inbox("").get("messages"), "data")).containsExactly("c");

        Hosted other = peers.hosted(first);
        first.http().delete(other.path("/inbox?upTo=" + cursor)).expect(400);
    }

    @Test
    void aCursorReadUnderOnePrefixLeavesTheOthersAlone() {
        Hosted peer = peers.hosted(first);
        List.of("A", "é B", "A", "é B")
                .forEach(prefix ->
                        peer.post("", message(peer.id(), 1, "prefix", prefix)).expect(200));
        JsonNode page = peer.inbox("?prefix=" + Http.escape("é B"));
        String cursor = page.get("cursor").asString();
        assertThat(texts(page.get("messages"), "prefix")).containsExactly("é B", "é B");
        first.http().delete(peer.path("/inbox?prefix=A&upTo=" + cursor)).expect(400);
        first.http().get(peer.path("/inbox?after=" + cursor)).expect(400);
        first.http().delete(peer.path("/inbox?upTo=" + cursor)).expect(204);
        assertThat(texts(peer.inbox("").get("messages"), "prefix")).containsExactly("A", "A");
    }

    @Test
    void aLongPollAndAnEventStreamHearOfMailThroughAnotherGateway() {
        Hosted peer = peers.hosted(first);
        ObjectPeer sender = peers.object(first);
        CompletableFuture<Reply> poll = second.http().sendAsync("GET", peer.path("/inbox?wait=60"), null);
        String lastEventId;
        try (EventStream stream = second.http().events(peer.path("/inbox"))) {
            await().until(() -> second.metric("shardwire_feeds") == 2);
            sender.send(peer.id(), "one");
            lastEventId = stream.await(event -> event.data().contains("one")).id();
        }
        assertThat(texts(poll.join().json().get("messages"), "data")).containsExactly("one");
        sender.send(peer.id(), "two");
        try (EventStream resumed =
                first.http().header("Last-Event-ID", lastEventId).events(peer.path("/inbox"))) {
            assertThat(texts(resumed.next().json().get("messages"), "data")).containsExactly("two");
        }
        assertThat(peer.inbox("?wait=0.1&prefix=NONE").get("messages")).isEmpty();
    }

    @Test
    void aSocketResumesItsInboxOnAnotherGatewayAndLosesNothing() {
        Hosted peer = peers.hosted(first);
        ObjectPeer sender = peers.object(first);
        ObjectPeer flaky = peers.object(first.http(), peer.id(), "");
        IntStream.range(0, 100).forEach(i -> sender.socket().send(sendFrame(peer.id(), i, "ref", i)));
        String cursor = flaky.socket().await("object", 40).get(39).get("cursor").asString();
        flaky.socket().abort();
        sender.socket().await("ok", 100);

        ObjectPeer back = peers.object(second.http(), peer.id(), "&after=" + cursor);
        sender.send(peer.id(), 100);
        List<JsonNode> rest = back.socket().await("object", 61);
        assertThat(rest)
                .map(frame -> frame.get("data").asInt())
                .isEqualTo(IntStream.rangeClosed(40, 100).boxed().toList());
        back.socket().ok(Map.of("type", "ack", "upTo", rest.get(60).get("cursor")));
        JsonNode shown = first.http().get(peer.path("")).expect(200).json();
        assertThat(shown.get("inbox")).isEqualTo(TestJson.parse("{\"messages\":0,\"bytes\":0}"));
        assertThat(shown.get("socket").asString()).isEqualTo("object");

        first.http().delete(peer.path("")).expect(204);
        assertThat(back.socket().awaitClose().reason()).isEqualTo("peer-removed");
        assertThat(peer.send(sender.id(), 1)).isEqualTo("not-hosted");

        first.http().put(peer.path(""), Map.of()).expect(201);
        JsonNode again = peer.inbox("?after=" + cursor);
        assertThat(again.get("missed").asBoolean()).isTrue();
        assertThat(peer.inbox("?after=" + again.get("cursor").asString())
                        .get("missed")
                        .asBoolean())
                .isFalse();
    }

    @Test
    void theCursorOfReadyNoticesThatTheInboxWasRemoved() {
        Hosted peer = peers.hosted(first);
        var socket = first.http().socket("/v1/ws?peer=" + Http.escape(peer.id()));
        String cursor = socket.await("ready").get("cursor").asString();
        socket.abort();
        assertThat(peer.inbox("?after=" + cursor).get("missed").asBoolean()).isFalse();
        first.http().delete(peer.path("")).expect(204);
        first.http().put(peer.path(""), Map.of()).expect(201);
        assertThat(peer.inbox("?after=" + cursor).get("missed").asBoolean()).isTrue();
    }

    @Test
    void ignoringOnASocketKeepsTheThrottle() {
        Hosted peer = peers.hosted(first, Map.of("throttle", "wow"));
        peers.object(second.http(), peer.id(), "").socket().ok(Map.of("type", "ignore", "peers", List.of("pest")));
        JsonNode shown = first.http().get(peer.path("")).json();
        assertThat(shown.get("throttle").asString()).isEqualTo("wow");
        assertThat(shown.at("/ignore/0").asString()).isEqualTo("pest");
    }

    @Test
    void aConnectedPeerThatIsHostedGoesOverToItsInbox() {
        ObjectPeer peer = peers.object(first.http(), Peers.newId(), "");
        second.http().put("/v1/peers/" + Http.escape(peer.id()), Map.of()).expect(201);
        assertThat(peers.object(second).send(peer.id(), "kept")).isEqualTo("delivered");
        assertThat(peer.receive().has("cursor")).isTrue();
    }

    @Test
    void aPlayerWhoHasFilledHalfOfAnInboxIsRefusedUntilItIsAcknowledged() {
        Hosted peer = peers.hosted(first);
        ObjectPeer sender = peers.object(second);
        int half = MAX_INBOX_MESSAGES / 2;
        IntStream.range(0, half).forEach(i -> sender.socket().send(sendFrame(peer.id(), i, "ref", i)));
        sender.socket().await("ok", half);
        assertThat(sender.send(peer.id(), "over")).isEqualTo("inbox-full");
        peer.receive();
        assertThat(sender.send(peer.id(), "fits")).isEqualTo("delivered");
        assertThat(peer.inbox("?limit=1000").get("messages")).hasSize(half);
    }

    @Test
    void aPlayerMayReachHalfOfAnInboxInBytesButNotPassIt() {
        Hosted peer = peers.hosted(first);
        ObjectPeer sender = peers.object(second);
        String id = sender.socket()
                .ok(sendFrame(peer.id(), "x".repeat(1_000_000)))
                .get("id")
                .asString();
        long room = MAX_INBOX_BYTES / 2
                - first.http().get(peer.path("")).json().at("/inbox/bytes").asLong();
        long number = Long.parseLong(id.substring(id.indexOf('-') + 1));
        for (int over = 1; over >= 0; over--) {
            String nextId = id.substring(0, id.indexOf('-') + 1) + ++number;
            Map<String, String> empty = Map.of("id", nextId, "sender", sender.id(), "prefix", "NOTE", "data", "");
            int length = (int) room + over - TestJson.text(empty).getBytes(UTF_8).length;
            assertThat(sender.send(peer.id(), "x".repeat(length))).isEqualTo(over > 0 ? "inbox-full" : "delivered");
        }
        assertThat(first.http().get(peer.path("")).json().at("/inbox/bytes").asLong())
                .isEqualTo(MAX_INBOX_BYTES / 2);
    }

    @Test
    void throttleOrderKeysAndStatesHoldWhicheverGatewayIsAsked() {
        Hosted sender = peers.hosted(first, Map.of("throttle", "WoW"));
        ObjectPeer target = peers.object(second);
        Map<String, Object> large = message(target.id(), "x".repeat(3_700), "key", "large");
        JsonNode started = sender.post("?wait=0", large).expect(202).json();
        assertThat(started.get("packets").asInt()).isEqualTo(16);
        assertThat(started.get("packetsSent").asInt()).isEqualTo(13);
        assertThat(sender.via(second).post("?wait=0", large).json().get("id")).isEqualTo(started.get("id"));
        sender.via(second).post("?wait=15", message(target.id(), "after")).expect(200);

        assertThat(target.socket().await("object", 2))
                .map(frame -> frame.get("data").asString().length())
                .containsExactly(3_700, 5);
        for (Service gateway : List.of(first, second)) {
            JsonNode status = sender.via(gateway).status(started);
            assertThat(status.get("state").asString()).isEqualTo("delivered");
            assertThat(status.get("packetsSent").asInt()).isEqualTo(16);
            gateway.http()
                    .get(peers.hosted(gateway)
                            .path("/messages/" + started.get("id").asString()))
                    .expect(404);
        }
    }

    @Test
    void pastEightMebibytesTheQueueIsFull() {
        Hosted sender = peers.hosted(first, Map.of("throttle", "wow"));
        Hosted target = peers.hosted(first);
        List<JsonNode> queued = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            queued.add(sender.via(suite.gateway(i % 2))
                    .post("?wait=0", message(target.id(), "x".repeat(1_000_000)))
                    .expect(202)
                    .json());
        }
        assertThat(sender.post("", message(target.id(), "x".repeat(1_000_000)))
                        .expect(429)
                        .code())
                .isEqualTo("queue-full");
        first.http().delete(target.path("")).expect(204);
        await().until(() -> total("shardwire_gateway_queued_bytes", "priority", "BULK") == 0);
        assertThat(queued)
                .allMatch(message ->
                        sender.status(message).path("code").asString().equals("peer-offline"));
    }
}
