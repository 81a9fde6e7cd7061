package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.plus;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestJson;
import dev.shardwire.testkit.TestSocket;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Calls between the sockets of two routers. */
@SharedSuite(Setup.LOCAL_MODE)
class BusCallsIT {
    private final Service first;
    private final Http one;
    private final Http two;

    BusCallsIT(Suite suite) {
        first = suite.bus(0);
        one = first.http();
        two = suite.bus(1).http();
    }

    @Test
    void aCallIsAnsweredWithTheReplyOrTheRespondersError() {
        Ship ship = Ship.with(one, "/B", "/E");
        try (TestSocket shop = ship.serve(two, "/E", "shop.*");
                TestSocket caller = one.socket("/v1/ws")) {
            for (Http router : List.of(one, two)) {
                var bought = router.sendAsync(
                        "POST",
                        "/v1/requests",
                        plus(ship.message("/B", "shop.buy", "sword"), "headers", Map.of("a", "b")));
                JsonNode request = shop.await("request");
                assertThat(request.path("sub").asString()).isEqualTo("on/E");
                assertThat(request.path("topic").asString()).isEqualTo("shop.buy");
                assertThat(request.path("sender").asString()).isEqualTo(ship.path("/B"));
                assertThat(request.at("/headers/a").asString()).isEqualTo("b");
                assertThat(request.path("data").asString()).isEqualTo("sword");
                assertThat(request.path("expiresInMs").asLong()).isBetween(1L, 5_010L);
                long nowMs = shop.request(Map.of("type", "ping", "clock", true))
                        .path("nowMs")
                        .asLong();
                assertThat(request.path("deadlineMs").asLong() - nowMs)
                        .isBetween(1L, request.path("expiresInMs").asLong() + 1);
                shop.ok("{\"type\":\"reply\",\"id\":" + request.path("id")
                        + ",\"data\":1.10,\"headers\":{\"c\":\"d\"}}");
                assertThat(bought.join().expect(200).body()).isEqualTo("{\"data\":1.10,\"headers\":{\"c\":\"d\"}}");
            }

            Map<String, Object> error = Map.of("code", "sold-out", "detail", "None left.");
            var refused = one.sendAsync("POST", "/v1/requests", ship.message("/B", "shop.buy", 1));
            shop.ok(Map.of("type", "reply", "id", shop.await("request").path("id"), "error", error));
            caller.send(ship.call("/B", "shop.buy", 2));
            shop.ok(Map.of("type", "reply", "id", shop.await("request").path("id"), "error", error));
            for (JsonNode answer : List.of(refused.join().expect(422).json(), caller.awaitRef(2))) {
                assertThat(answer.path("status").asInt()).isEqualTo(422);
                assertThat(answer.path("code").asString()).isEqualTo("responder-error");
                assertThat(answer.path("error")).isEqualTo(TestJson.parse(TestJson.text(error)));
            }
        }
    }

    @Test
    void aServeHoldsFromItsOkToItsUnsubscribeOnEveryRouter() {
        Ship ship = Ship.with(one, "/B");
        try (TestSocket shop = two.socket("/v1/ws");
                TestSocket caller = one.socket("/v1/ws")) {
            for (int round = 0; round < 100; round++) {
                assertThat(codeOf(caller.send(ship.call("", "t", round)).awaitRef(round)))
                        .isEqualTo("no-responder");
                shop.ok(ship.serving("/B", "t"));
                caller.send(ship.call("", "t", round));
                Ship.echo(shop);
                assertThat(caller.awaitRef(round).path("data").asInt()).isEqualTo(round);
                shop.ok(Map.of("type", "unsubscribe", "sub", "on/B"));
            }
        }
    }

    @Test
    void callsAreSpreadEvenlyOverTheRespondersOfAllRouters() {
        Ship ship = Ship.with(one, "/B", "/E");
        try (TestSocket here = ship.serve(one, "/B", "*");
                TestSocket there = ship.serve(two, "/B", "*");
                TestSocket alsoThere = ship.serve(two, "/E", ">");
                TestSocket caller = one.socket("/v1/ws")) {
            // A miss brings the router's view up to date.
            one.post("/v1/requests", Ship.with(one, "/X").message("/X", "t", 1)).expect(404);
            caller.send(IntStream.range(0, 90)
                    .mapToObj(n -> ship.call("", "t" + n % 3, n))
                    .toList());
            for (TestSocket responder : List.of(here, there, alsoThere)) {
                responder.await("request", 30).forEach(request -> responder.send(Ship.replyTo(request)));
            }
            assertThat(caller.await("ok", 90)).allMatch(ok -> ok.path("ref").equals(ok.path("data")));
        }
    }

    @Test
    void aCallGoesWhereAMessageWould() {
        Ship ship = Ship.with(one, "/B/C", "/E");
        try (TestSocket shop = ship.serve(two, "/E", "t");
                TestSocket caller = one.socket("/v1/ws")) {
            assertThat(codeOf(caller.send(plus(ship.call("/B/C", "t", 1), "within", ship.path("/B")))
                            .awaitRef(1)))
                    .isEqualTo("no-responder");
            assertThat(codeOf(caller.send(ship.call("/B/C", "other", 2)).awaitRef(2)))
                    .isEqualTo("no-responder");

            String bus = ship.id("/E");
            for (int round = 0; round < 10; round++) {
                two.post("/v1/detach", Map.of("bus", bus, "name", "e" + bus)).expect(200);
                assertThat(codeOf(caller.send(ship.call("/B/C", "t", 3)).awaitRef(3)))
                        .isEqualTo("no-responder");
                two.post("/v1/attach", Map.of("parent", ship.path("/B"), "child", bus))
                        .expect(200);
                caller.send(ship.call("/B/C", "t", 4));
                Ship.echo(shop);
                assertThat(caller.awaitRef(4).path("data").asInt()).isEqualTo(4);
            }

            one.delete("/v1/buses/" + bus).expect(204);
            JsonNode ended = shop.await("error");
            assertThat(codeOf(ended)).isEqualTo("bus-gone");
            assertThat(ended.path("sub").asString()).isEqualTo("on/E");
            shop.ok(plus(ship.subscription("/B", ">"), "sub", "on/E"));
        }
    }

    @Test
    void theCallerHearsOnceWhateverBecomesOfTheResponder() {
        Ship ship = Ship.with(one, "/B");
        for (Http router : List.of(one, two)) {
            try (TestSocket shop = ship.serve(router, "/B", "t");
                    TestSocket stranger = router.socket("/v1/ws");
                    TestSocket caller = one.socket("/v1/ws")) {
                caller.send(plus(ship.call("", "t", 1), "timeoutMs", 500));
                JsonNode late = shop.await("request");
                assertThat(caller.awaitRef(1).path("status").asInt()).isEqualTo(504);
                Await.until(
                        "the deadline",
                        () -> shop.request(Map.of("type", "ping", "clock", true))
                                        .path("nowMs")
                                        .asLong()
                                > late.path("deadlineMs").asLong());
                assertThat(codeOf(shop.request(Ship.replyTo(late)))).isEqualTo("not-found");

                caller.send(ship.call("", "t", 2));
                Map<String, Object> reply = Ship.replyTo(shop.await("request"));
                assertThat(codeOf(stranger.request(reply))).isEqualTo("not-found");
                shop.ok(reply);
                assertThat(codeOf(shop.request(reply))).isEqualTo("not-found");
                assertThat(caller.awaitRef(2).path("data").asInt()).isEqualTo(2);

                caller.send(ship.call("", "t", 3));
                shop.await("request");
                shop.abort();
                assertThat(caller.awaitRef(3).path("status").asInt()).isEqualTo(503);
                caller.request(Map.of("type", "ping"));
                assertThat(caller.drain()).isEmpty();
            }
        }
    }

    @Test
    void pendingCallsHoldUpNothingAndACallerHasItsShareOfThem() {
        Ship ship = Ship.with(one, "/B");
        String large = "x".repeat(900_000);
        try (TestSocket shop = ship.serve(one, "/B", "t");
                TestSocket greedy = one.socket("/v1/ws");
                TestSocket modest = one.socket("/v1/ws")) {
            int taken = 0;
            for (; taken < 1000; taken++) {
                greedy.send(plus(ship.call("", "t", taken), "data", large));
                // Answered after the call's refusal, if there is one.
                greedy.request(Map.of("type", "ping"));
                if (greedy.drain().stream().anyMatch(frame -> codeOf(frame).equals("too-many"))) {
                    break;
                }
                shop.await("request");
            }
            assertThat(taken)
                    .as("calls taken, which are more than a read window")
                    .isBetween(6, 999);
            ship.subscribe(greedy, "/B", "news");
            greedy.ok(plus(ship.message("", "news", 1), "type", "publish"));

            modest.send(ship.call("", "t", 7));
            Ship.echo(shop);
            assertThat(modest.awaitRef(7).path("data").asInt()).isEqualTo(7);
        }
        Await.until("the calls of a closed socket to end", () -> first.metric("shardwire_bus_calls_pending") == 0);
    }

    @Test
    void aSocketHasItsShareOfResponders() {
        Ship ship = Ship.with(one, "/B");
        try (TestSocket greedy = one.socket("/v1/ws");
                TestSocket modest = one.socket("/v1/ws")) {
            for (int from = 0; from < 9_000; from += 1_000) {
                greedy.send(IntStream.range(from, from + 1_000)
                        .mapToObj(n -> plus(ship.serving("/B", "t" + n), "sub", "s" + n))
                        .toList());
            }
            assertThat(codeOf(greedy.request(ship.serving("/B", "t")))).isEqualTo("too-many");
            modest.ok(ship.serving("/B", "t"));
        }
    }

    @Test
    void aCallIsRefusedAfterAFewRespondersHadNoRoomForIt() {
        Ship ship = Ship.with(one, "/B");
        Map<String, Object> large = plus(ship.message("", "t", "x".repeat(900_000)), "timeoutMs", 50);
        try (TestSocket shop = one.socket("/v1/ws")) {
            IntStream.range(0, 20).forEach(n -> shop.ok(plus(ship.serving("/B", "t"), "sub", "s" + n)));
            shop.stopReading();
            JsonNode refusal = one.post("/v1/requests", large).json();
            for (int n = 0; n < 100 && codeOf(refusal).equals("timeout"); n++) {
                refusal = one.post("/v1/requests", large).json();
            }
            shop.abort();

            assertThat(codeOf(refusal)).isEqualTo("too-many");
            assertThat(refusal.path("detail").asString()).startsWith("8 responders");
        }
    }

    @Test
    void badFramesAreRefused() {
        Ship ship = Ship.with(one, "/B");
        try (TestSocket shop = ship.serve(one, "/B", "t")) {
            assertThat(codeOf(shop.request(ship.serving("/B", "u")))).isEqualTo("sub-taken");
            assertThat(codeOf(shop.request(ship.subscription("/B", "u")))).isEqualTo("sub-taken");
            for (int timeout : List.of(0, 60_001)) {
                one.post("/v1/requests", plus(ship.message("", "t", 1), "timeoutMs", timeout))
                        .expect(400);
            }
            one.post("/v1/requests", plus(ship.message("", "t", 1), "deadlineMs", 1))
                    .expect(400);
            Map<String, Object> reply = Map.of("type", "reply", "id", "1");
            for (var bad : List.of(
                    reply,
                    plus(reply, "error", Map.of()),
                    plus(plus(reply, "data", 1), "error", Map.of("code", "no")))) {
                assertThat(codeOf(shop.request(bad))).isEqualTo("bad-request");
            }
        }
    }

    private static String codeOf(JsonNode frame) {
        return frame.path("code").asString("");
    }
}
