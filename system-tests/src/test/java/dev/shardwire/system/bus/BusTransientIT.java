package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.plus;
import static dev.shardwire.system.bus.Ship.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Transient messages between the sockets of two routers. */
@SharedSuite(Setup.LOCAL_MODE)
class BusTransientIT {
    private final Service second;
    private final Http one;
    private final Http two;

    BusTransientIT(Suite suite) {
        second = suite.bus(1);
        one = suite.bus(0).http();
        two = second.http();
    }

    @Test
    void theyReachEveryRouterInOrderAndAreStoredNowhere() {
        Ship ship = Ship.with(two, "/B", "/E");
        try (TestSocket here = one.socket("/v1/ws");
                TestSocket there = two.socket("/v1/ws?batch=true");
                TestSocket sender = one.socket("/v1/ws")) {
            ship.subscribe(here, "/E", "pos");
            ship.subscribe(there, "/E", "pos");
            sender.send(IntStream.range(0, 2000)
                    .mapToObj(n -> ship.transientPublish("/B", "pos", n))
                    .toList());
            assertThat(sender.ok(ship.transientPublish("/B", "pos", 2000)).propertyNames())
                    .containsOnly("type", "ref");
            for (TestSocket reader : List.of(here, there)) {
                List<JsonNode> heard = reader.await("message", 2001);
                assertThat(heard.stream()
                                .map(message -> message.path("data").asInt())
                                .toList())
                        .isEqualTo(IntStream.rangeClosed(0, 2000).boxed().toList());
                assertThat(heard.get(0).propertyNames())
                        .containsOnly("type", "sub", "bus", "transient", "topic", "sender", "size", "data");
                assertThat(heard.get(0).path("sender").asString()).isEqualTo(ship.path("/B"));
            }

            Map<String, Object> posted =
                    plus(plus(ship.message("/B", "pos", "rest"), "transient", true), "headers", Map.of("a", "b"));
            assertThat(one.post("/v1/messages", posted).expect(202).body()).isEqualTo("{}");
            assertThat(one.post("/v1/messages", List.of(posted, posted))
                            .expect(202)
                            .body())
                    .isEqualTo("[{},{}]");
            assertThat(there.await("message", 3))
                    .allMatch(message -> message.at("/headers/a").asString().equals("b"));
        }
        assertThat(ship.feed("/E", "&pattern=pos").path("messages")).isEmpty();
    }

    /** Each call without a responder is a round trip on the connection over which the messages come. */
    @Test
    void noneIsLostWhileItsRouterAsksRedisOtherThings() {
        Ship ship = Ship.with(one, "/B");
        try (TestSocket reader = two.socket("/v1/ws");
                TestSocket sender = one.socket("/v1/ws")) {
            ship.subscribe(reader, "/B", "t");
            List<String> sent = IntStream.range(0, 1000)
                    .mapToObj(n -> n + "x".repeat(n % 50 == 0 ? 100_000 : 10))
                    .toList();
            for (String data : sent) {
                reader.send(ship.call("", "unserved", 0));
                sender.ok(ship.transientPublish("", "t", data));
                assertThat(reader.await("message").path("data").asString()).isEqualTo(data);
                assertThat(reader.awaitRef(0).path("status").asInt()).isEqualTo(404);
            }
        }
    }

    @Test
    void theyFollowTheTreeAlsoJustAfterItHasChanged() {
        Ship ship = Ship.with(one, "/B/C", "/E");
        try (TestSocket reader = two.socket("/v1/ws");
                TestSocket sender = one.socket("/v1/ws")) {
            ship.subscribe(reader, "/E", "t");
            sender.ok(plus(ship.transientPublish("/B/C", "t", "kept within"), "within", ship.path("/B")));
            for (int round = 0; round < 20; round++) {
                String bus = "/new" + round;
                String id = (round % 2 == 0 ? one : two)
                        .post("/v1/buses", Map.of("path", ship.path(bus)))
                        .json()
                        .path("id")
                        .asString();
                // The first may have to wait for its bus to be looked up, and the second must not overtake it.
                sender.send(List.of(ship.transientPublish(bus, "t", "new"), ship.transientPublish("/B", "t", "old")));
                assertThat(texts(reader.await("message", 2), "data")).containsExactly("new", "old");
                one.post("/v1/detach", Map.of("bus", id, "name", "root" + id)).expect(200);
                sender.ok(plus(ship.transientPublish("", "t", "detached"), "bus", id));
            }
        }
    }

    @Test
    void aSlowReaderStaysOpenAndGetsItsLoggedMessagesAndTheLatestOfEachSlot() {
        Ship ship = Ship.with(one, "/B");
        String filler = "x".repeat(50_000);
        int rounds = 400;
        double droppedBefore = second.metric("shardwire_bus_transient_dropped_total", "reason", "slow-reader");
        try (TestSocket reader = two.socket("/v1/ws");
                TestSocket witness = two.socket("/v1/ws");
                TestSocket sender = one.socket("/v1/ws")) {
            ship.subscribe(reader, "/B", ">");
            ship.subscribe(witness, "/B", "end");
            reader.stopReading();
            for (int n = 1; n <= rounds; n++) {
                sender.send(plus(ship.transientPublish("", "pos", n), "replaces", "pilot"));
                sender.ok(ship.transientPublish("", "noise", filler));
                if (n % 100 == 0) {
                    ship.publish("", "logged", n);
                }
            }
            sender.ok(plus(ship.transientPublish("", "end", 0), "replaces", "end"));
            witness.await("message");
            reader.resumeReading();

            reader.await(frame -> frame.path("topic").asString("").equals("end"));
            for (int n = 100; n <= rounds; n += 100) {
                JsonNode logged =
                        reader.await(frame -> frame.path("topic").asString("").equals("logged"));
                assertThat(logged.path("data").asInt()).isEqualTo(n);
            }
            List<JsonNode> positions = reader.drain().stream()
                    .filter(frame -> frame.has("replaces"))
                    .toList();
            int last = 0;
            for (JsonNode position : positions) {
                last += position.path("skipped").asInt(0) + 1;
                assertThat(position.path("data").asInt()).isEqualTo(last);
            }
            assertThat(last).isEqualTo(rounds);
            assertThat(positions).hasSizeLessThan(rounds).allMatch(position -> position.has("publisher"));
            assertThat(reader.isOpen()).isTrue();
        }
        assertThat(second.metric("shardwire_bus_transient_dropped_total", "reason", "slow-reader"))
                .isGreaterThan(droppedBefore);
    }

    @Test
    void whatNeedsStoringCannotBeTransient() {
        Ship ship = Ship.with(one, "/B");
        Map<String, Object> logged = ship.message("/B", "t", 1);
        Map<String, Object> unstored = plus(logged, "transient", true);
        for (Object bad : List.of(
                plus(unstored, "retain", 1),
                plus(unstored, "size", 1),
                plus(unstored, "key", "k"),
                plus(logged, "replaces", "slot"),
                List.of(logged, unstored),
                List.of(unstored, logged))) {
            one.post("/v1/messages", bad).expect(400);
        }
        one.post("/v1/messages", plus(unstored, "bus", ship.path("/nowhere"))).expect(404);
        try (TestSocket sender = one.socket("/v1/ws")) {
            assertThat(sender.request(plus(ship.transientPublish("/B", "t", 1), "seq", 1))
                            .path("status")
                            .asInt())
                    .isEqualTo(400);
            assertThat(sender.request(ship.transientPublish("/nowhere", "t", 1))
                            .path("status")
                            .asInt())
                    .isEqualTo(404);
        }
    }
}
