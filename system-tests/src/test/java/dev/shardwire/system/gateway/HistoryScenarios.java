package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.frame;
import static dev.shardwire.system.gateway.Peers.newId;
import static dev.shardwire.system.gateway.Peers.sendFrame;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.gateway.Peers.ObjectPeer;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

abstract class HistoryScenarios extends TwoGateways {
    HistoryScenarios(Suite suite) {
        super(suite);
    }

    @Test
    void theLastMessagesOfPlayersAndServersComeFirst() {
        String group = newBus("");
        ObjectPeer sender = peers.object(first);
        sender.send(group, 0);
        assertThat(history(group, 5)).isEmpty();

        second.http().put(groupUrl(group), Map.of("history", 3)).expect(200);
        IntStream.of(1, 2, 3).forEach(n -> sender.send(group, n));
        sender.socket().ok(sendFrame(group, "position", "transient", true));
        suite.bus(1)
                .http()
                .post(
                        "/v1/messages",
                        Map.of("bus", group, "topic", "p2p.group", "data", Map.of("prefix", "MOTD", "data", 4)))
                .expect(202);
        assertThat(history(group, 5)).containsExactly("2", "3", "4");
        assertThat(history(group, 2)).containsExactly("3", "4");
        assertThat(history(newBus(group), 5)).isEmpty();

        first.http().put(groupUrl(group), Map.of("history", 1)).expect(200);
        assertThat(history(group, 5)).containsExactly("4");
        first.http().put(groupUrl(group), Map.of("history", 0)).expect(200);
        sender.send(group, 5);
        assertThat(history(group, 5)).isEmpty();

        assertThat(first.http()
                        .put(groupUrl(group), Map.of("history", 1_001))
                        .expect(400)
                        .body())
                .contains("from 0 to 1000");
        assertThat(first.http()
                        .put(groupUrl("/no/such/bus"), Map.of("history", 1))
                        .expect(404)
                        .body())
                .contains("Create it");
    }

    @Test
    void whoeverJoinsABusyGroupMissesAndRepeatsNothing() {
        String group = newBus("");
        first.http().put(groupUrl(group), Map.of("history", 5)).expect(200);
        ObjectPeer sender = peers.object(first);
        peers.object(second.http(), newId(), "").socket().ok(frame("join", "bus", group));
        AtomicBoolean isOver = new AtomicBoolean();
        CompletableFuture<?> sending = CompletableFuture.runAsync(() -> {
            for (int n = 0; !isOver.get() && n < 20_000; n++) {
                sender.socket().ok(sendFrame(group, n));
            }
        });
        try {
            for (int round = 0; round < 20; round++) {
                ObjectPeer member = peers.object(round % 2 == 0 ? first : second);
                member.socket().ok(frame("join", "bus", group, "last", 5));
                List<Integer> got = member.socket().await("object", 10).stream()
                        .map(frame -> frame.get("data").asInt())
                        .toList();
                assertThat(got)
                        .isEqualTo(IntStream.range(got.get(0), got.get(0) + 10)
                                .boxed()
                                .toList());
                member.socket().abort();
            }
        } finally {
            isOver.set(true);
            sending.join();
        }
    }

    @Test
    void aMemberThatAnnouncesItsJoinGetsTheHistoryOfItsRolesGroupFirst() {
        String group = newBus("");
        String other = newBus("");
        String id = Peers.newId();
        first.http().put(groupUrl(group), Map.of("history", 5)).expect(200);
        List.of(group, other)
                .forEach(bus -> first.http().put(memberUrl(bus, id), Map.of()).expect(200));
        ObjectPeer sender = peers.object(first);
        sender.send(group, 1);

        ObjectPeer member = peers.object(second.http(), id, "&listen=*&joins=1");
        sender.send(group, 2);
        member.socket().ok(frame("join", "bus", group, "last", 5));
        member.socket().await("joined-end");
        sender.send(other, 3);
        assertThat(member.socket().await("object", 3))
                .map(frame -> frame.get("data").asInt())
                .containsExactly(1, 2, 3);
    }

    private List<String> history(String group, int last) {
        TestSocket member = peers.object(second).socket();
        member.ok(frame("join", "bus", group, "last", last));
        return member.drain().stream()
                .filter(frame -> frame.path("history").asBoolean(false))
                .map(frame -> frame.get("data").asString())
                .toList();
    }
}
