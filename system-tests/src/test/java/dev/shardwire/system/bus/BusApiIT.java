package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.plus;
import static dev.shardwire.system.bus.Ship.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Every call and frame, on one router. */
@SharedSuite(Setup.LOCAL_MODE)
class BusApiIT {
    private final Suite suite;
    private final Http http;

    BusApiIT(Suite suite) {
        this.suite = suite;
        http = suite.bus(0).http();
    }

    @Nested
    class Reading extends ReadingScenarios {
        Reading() {
            super(suite.bus(0));
        }
    }

    @Test
    void messageReachesEachBusOnceWithItsDataAsSent() {
        Ship ship = Ship.sevenBuses(http);
        List<String> buses = List.of("", "/B", "/B/C", "/B/D", "/E", "/E/F", "/E/G");
        String data = "{\"x\": 1.10, \"big\":123456789012345678901234567890,\"é\":[ ]}";
        try (TestSocket socket = http.socket("/v1/ws")) {
            buses.forEach(bus -> ship.subscribe(socket, bus, "hull.*"));
            String id = socket.ok("{\"type\":\"publish\",\"bus\":\"" + ship.path("/E/G")
                            + "\",\"topic\":\"hull.breach\",\"data\":" + data + "}")
                    .path("id")
                    .asString();

            List<JsonNode> messages = socket.await("message", 7);
            assertThat(texts(messages, "bus"))
                    .containsExactlyInAnyOrderElementsOf(
                            buses.stream().map(ship::path).toList());
            assertThat(texts(messages, "id")).containsOnly(id);
            assertThat(texts(messages, "sender")).containsOnly(ship.path("/E/G"));
            assertThat(socket.texts())
                    .filteredOn(text -> text.endsWith("\"size\":0,\"data\":" + data + "}"))
                    .hasSize(7);
            assertThat(ship.trace(id).path("reached")).hasSize(7);
            assertThat(ship.trace(id).path("partial").asBoolean()).isFalse();
        }
    }

    @Test
    void withinKeepsAMessageInsideOneBranch() {
        Ship ship = Ship.sevenBuses(http);
        ship.publish(plus(ship.message("/E/G", "chat", 1), "within", ship.id("/E")));

        assertThat(ship.feed("/E/F", "").path("messages")).hasSize(1);
        assertThat(ship.feed("", "").path("messages")).isEmpty();
        Reply refused = http.post("/v1/messages", plus(ship.message("/E/G", "chat", 1), "within", ship.path("/B")));
        assertThat(refused.expect(400).body()).contains("within");
    }

    @Test
    void routesGiveEachHopItsDirectionAndTime() {
        Ship ship = Ship.with(http, "/B", "/E").bandwidth("/E", 1000).bandwidth("", 4000);
        JsonNode hops = http.get("/v1/routes?size=500&from=" + ship.path("/E"))
                .expect(200)
                .json()
                .path("hops");

        assertThat(texts(hops, "to")).containsExactly(ship.path(""), ship.path("/B"));
        assertThat(texts(hops, "direction")).containsExactly("up", "down");
        assertThat(texts(hops, "arrivesInMs")).containsExactly("625", "625");
    }

    @Test
    void busIsFoundHoweverItsPathIsTyped() {
        JsonNode created = http.post("/v1/buses", Map.of("path", "/Éowyn/艦橋", "bandwidth", 2.5))
                .expect(201)
                .json();

        for (String typed : List.of("E\u0301owyn/艦橋", " /Éowyn/艦橋/ ")) {
            assertThat(http.post("/v1/buses", Map.of("path", typed)).expect(200).json())
                    .isEqualTo(created);
        }
        String url = "/v1/buses/" + created.path("id").asString();
        assertThat(http.patch(url, Map.of("name", "pont"))
                        .json()
                        .path("bandwidth")
                        .asDouble())
                .isEqualTo(2.5);
        JsonNode edited = http.patch(url, "{\"bandwidth\":null}").expect(200).json();
        assertThat(edited.path("bandwidth").isNull()).isTrue();
        assertThat(edited.path("path").asString()).isEqualTo("/Éowyn/pont");
    }

    @Test
    void badInputIsRefusedByNameAndChangesNothing() {
        Ship ship = Ship.with(http, "/B");
        Map<String, Object> good = ship.message("/B", "a", 1);
        Map<Object, String> publishes = Map.of(
                plus(good, "topic", "a.*"), "topic",
                plus(good, "topic", "a..b"), "topic",
                plus(good, "topic", "bus.dropped"), "bus.dropped",
                plus(good, "size", -1), "size",
                plus(good, "size", "large"), "size",
                plus(good, "colour", 1), "colour",
                plus(good, "bus", "//"), "bus",
                Map.of("bus", ship.path("/B"), "topic", "a"), "data",
                List.of(good, plus(good, "key", "")), "index 1");
        publishes.forEach((body, named) ->
                assertThat(http.post("/v1/messages", body).expect(400).body()).contains(named));
        http.post("/v1/messages", List.of(good, ship.message("/nowhere", "a", 1)))
                .expect(404);
        http.post("/v1/buses", Map.of("path", ship.path("/x".repeat(64)))).expect(400);
        http.post("/v1/buses", Map.of("path", ship.path("/C"), "bandwidth", 0)).expect(400);
        http.post("/v1/attach", Map.of("a", "/x", "child", "/y")).expect(400);
        http.patch(ship.url("/B"), Map.of("name", "x/y")).expect(400);
        for (String query : List.of("&after=yesterday", "&pattern=a*", "&limit=0", "&wait=61")) {
            http.get(ship.feedUrl("/B", query)).expect(400);
        }
        http.get("/v1/messages/nonsense").expect(404);

        assertThat(ship.feed("/B", "").path("messages")).isEmpty();
        assertThat(http.get("/v1/buses?under=" + ship.path("")).json().path("buses"))
                .hasSize(2);
    }

    @Test
    void repeatedKeyTakesEffectOnceOnItsBus() {
        Ship ship = Ship.with(http, "/B");
        Map<String, Object> keyed = plus(ship.message("/B", "order", 1), "key", "order-17");
        List<String> ids = texts(
                http.post("/v1/messages", List.of(keyed, keyed)).expect(202).json(), "id");

        assertThat(ids).containsExactly(ship.publish(keyed), ship.publish(keyed));
        String other = ship.publish(plus(keyed, "bus", ship.path("")));
        assertThat(texts(ship.feed("/B", "").path("messages"), "id")).containsExactly(ids.get(0), other);
    }

    @Test
    void producerRepeatsOnANewSocketAndItsOldOneIsShutOut() {
        Ship ship = Ship.with(http, "/B");
        Map<String, Object> claim = Map.of("type", "producer", "id", "engine-room");
        Function<Integer, Map<String, Object>> numbered =
                seq -> plus(plus(ship.message("/B", "n", seq), "seq", seq), "type", "publish");
        try (TestSocket old = http.socket("/v1/ws");
                TestSocket fresh = http.socket("/v1/ws")) {
            assertThat(old.request(numbered.apply(1)).path("detail").asString()).contains("producer");
            old.ok(claim);
            JsonNode first = old.ok(numbered.apply(1)).path("id");
            old.request(plus(numbered.apply(2), "bus", "/nowhere"));
            old.ok(numbered.apply(3));

            fresh.ok(claim);
            assertThat(old.request(numbered.apply(4)).path("code").asString()).isEqualTo("unavailable");
            assertThat(fresh.ok(numbered.apply(1)).path("id")).isEqualTo(first);
            assertThat(fresh.request(numbered.apply(2)).path("code").asString()).isEqualTo("out-of-sequence");
            fresh.ok(numbered.apply(3));
            fresh.ok(numbered.apply(4));
        }
        assertThat(texts(ship.feed("/B", "").path("messages"), "data")).containsExactly("1", "3", "4");
    }

    @Test
    void congestedBusRefusesSimulatedDataAndStillPassesRealData() {
        Ship ship = Ship.with(http, "/B").bandwidth("/B", 1);
        double droppedBefore = droppedAsCongested();
        String stuck = ship.publish(ship.simulated("/B", 700));

        assertThat(http.post("/v1/messages", ship.simulated("/B", 1))
                        .expect(429)
                        .code())
                .isEqualTo("bus-congested");
        assertThat(http.get(ship.url("/B")).json().path("backlogMs").asLong()).isBetween(650_000L, 700_000L);
        assertThat(texts(ship.trace(stuck).path("pending"), "bus")).containsExactly(ship.path("/B"), ship.path(""));
        String turnedAway = ship.publish(ship.simulated("", 1));
        assertThat(texts(ship.landed(turnedAway).path("dropped"), "reason")).containsExactly("bus-congested");
        assertThat(texts(ship.feed("", "").path("messages"), "topic")).containsExactly("telemetry", "bus.dropped");
        assertThat(droppedAsCongested()).isEqualTo(droppedBefore + 1);
        String alert = ship.publish("", "alert", 1);
        assertThat(texts(ship.feed("/B", "").path("messages"), "id")).containsExactly(alert);
    }

    @Test
    void deliveriesAreTimedByTheLogEntryAndNotByTheMessage() {
        Ship ship = Ship.with(http, "");
        double samples = suite.bus(0).metric("shardwire_deliveries_seconds_count");
        double seconds = suite.bus(0).metric("shardwire_deliveries_seconds_sum");

        http.post("/v1/messages", Collections.nCopies(1000, ship.message("", "t", 1)))
                .expect(202);

        // Other tests share the router, and may add entries of their own.
        assertThat(suite.bus(0).metric("shardwire_deliveries_seconds_count") - samples)
                .isBetween(1.0, 999.0);
        assertThat(suite.bus(0).metric("shardwire_deliveries_seconds_sum")).isGreaterThan(seconds);
    }

    @Test
    void swaggerExamplesWorkFromTopToBottom() {
        assertThat(new SwaggerExamples(http).tryAll()).isGreaterThanOrEqualTo(15);
    }

    /** The router that commits a step counts its drops, and that may be either. */
    private double droppedAsCongested() {
        return suite.replicas(Jar.BUS).stream()
                .mapToDouble(router -> router.metric("shardwire_dropped_total", "reason", "bus-congested"))
                .sum();
    }
}
