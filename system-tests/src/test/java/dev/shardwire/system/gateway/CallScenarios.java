package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.frame;
import static dev.shardwire.system.gateway.Peers.message;
import static dev.shardwire.system.gateway.Peers.newId;
import static dev.shardwire.system.gateway.Peers.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.gateway.Peers.ObjectPeer;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestJson;
import dev.shardwire.testkit.TestSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

abstract class CallScenarios extends TwoGateways {
    CallScenarios(Suite suite) {
        super(suite);
    }

    @Test
    void aPeerAnswersOnEitherGatewayWhileItsCallerGoesOn() {
        ObjectPeer caller = peers.object(first);
        for (Service gateway : List.of(first, second)) {
            ObjectPeer responder = peers.object(gateway);
            caller.socket().send(call(responder.id(), "ref", "trade"));
            JsonNode asked = responder.socket().await("request");
            assertThat(asked.get("sender").asString()).isEqualTo(caller.id());
            assertThat(asked.get("expiresInMs").asInt()).isBetween(1, 5_100);
            assertThat(caller.send(responder.id(), "meanwhile")).isEqualTo("delivered");

            Map<String, Object> reply = frame("reply", "id", asked.get("id"), "data", List.of(1.5));
            assertThat(outcome(caller.socket().request(reply))).isEqualTo("not-found");
            responder.socket().ok(reply);
            assertThat(caller.socket().awaitRef("trade").get("data")).isEqualTo(TestJson.parse("[1.5]"));
            assertThat(outcome(responder.socket().request(reply))).isEqualTo("not-found");
        }
    }

    @Test
    void eachWayOfFailingHasTheBussOutcome() {
        ObjectPeer caller = peers.object(first);
        ObjectPeer responder = peers.object(second);
        ObjectPeer deaf = peers.object(second.http(), newId(), "&objects=*&requests=OTHER");
        ObjectPeer sulking = peers.object(second);
        sulking.socket().ok(frame("ignore", "peers", List.of(caller.id())));
        for (String nobody : List.of(
                newId(),
                peers.hosted(first).id(),
                deaf.id(),
                sulking.id(),
                peers.packet(first).id(),
                newBus(""))) {
            assertThat(outcome(caller.socket().request(call(nobody))))
                    .as(nobody)
                    .isEqualTo("no-responder");
        }
        assertThat(outcome(caller.socket().request(call("/no/such/bus")))).isEqualTo("not-found");
        assertThat(outcome(caller.socket().request(call(responder.id(), "deadlineMs", 1))))
                .isEqualTo("timeout");

        CompletableFuture<Reply> posted =
                first.http().sendAsync("POST", "/v1/peers/anyone/requests", message(responder.id(), 1));
        responder
                .socket()
                .ok(frame(
                        "reply",
                        "id",
                        responder.socket().await("request").get("id"),
                        "error",
                        Map.of("code", "no-gold")));
        assertThat(posted.join().expect(422).json().at("/error/code").asString())
                .isEqualTo("no-gold");

        caller.socket().send(call(responder.id(), "ref", "cut", "timeoutMs", 60_000));
        responder.socket().await("request");
        assertThat(outcome(caller.socket().request(call(responder.id(), "timeoutMs", 50))))
                .isEqualTo("timeout");
        responder.socket().abort();
        assertThat(outcome(caller.socket().awaitRef("cut"))).isEqualTo("unavailable");
    }

    @Test
    void theServersOfExactlyThatBusShareTheCalls() {
        String zone = newBus("");
        String below = newBus(zone);
        ObjectPeer player = peers.object(first);
        try (TestSocket servers = suite.bus(1).http().socket("/v1/ws")) {
            servers.ok(frame("serve", "sub", "below", "bus", below, "pattern", "p2p.request"));
            assertThat(outcome(player.socket().request(call(zone)))).isEqualTo("no-responder");
            List.of("a", "b")
                    .forEach(sub -> servers.ok(frame("serve", "sub", sub, "bus", zone, "pattern", "p2p.request")));
            assertThat(outcome(player.socket().request(call(newBus(zone))))).isEqualTo("no-responder");

            List<String> asked = new ArrayList<>();
            for (int ref = 0; ref < 2; ref++) {
                player.socket().send(call(zone, "ref", ref));
                JsonNode request = servers.await("request");
                assertThat(request.get("data"))
                        .isEqualTo(TestJson.parse(
                                "{\"prefix\":\"NOTE\",\"data\":1,\"sender\":\"%s\"}".formatted(player.id())));
                asked.add(request.get("sub").asString());
                servers.ok(frame("reply", "id", request.get("id"), "data", "sold"));
                assertThat(player.socket().awaitRef(ref).get("data").asString()).isEqualTo("sold");
            }
            assertThat(asked).containsExactlyInAnyOrder("a", "b");
        }
    }

    private static Map<String, Object> call(String target, Object... more) {
        Map<String, Object> frame = message(target, 1, more);
        frame.put("type", "request");
        return frame;
    }
}
