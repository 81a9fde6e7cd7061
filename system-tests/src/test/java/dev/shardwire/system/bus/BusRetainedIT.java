package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.plus;
import static dev.shardwire.system.bus.Ship.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.testkit.TestSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Retained values, written through one router and read through the other. */
@SharedSuite(Setup.LOCAL_MODE)
class BusRetainedIT {
    private final Http one;
    private final Http two;

    BusRetainedIT(Suite suite) {
        one = suite.bus(0).http();
        two = suite.bus(1).http();
    }

    @Test
    void theLastOnesAreKeptOldestFirstAndOnlyAClearLowersTheirNumber() {
        Ship ship = Ship.with(one, "/B", "/E");
        ship.publish(retained(ship, "/B", "chat", 1, 3));
        ship.publish(retained(ship, "/E", "score", 2, 1));
        one.post(
                        "/v1/messages",
                        IntStream.of(3, 4, 5)
                                .mapToObj(n -> retained(ship, "/B", "chat", n, 1))
                                .toList())
                .expect(202);
        ship.publish("/B", "chat", "not kept");
        assertThat(values(ship, "", ">")).containsExactly("2", "3", "4", "5");
        assertThat(values(ship, "/E", "chat")).containsExactly("3", "4", "5");

        two.delete("/v1/retained?topic=chat&bus=" + ship.path("/B")).expect(204);
        ship.publish(retained(ship, "/B", "chat", 6, 1));
        ship.publish(retained(ship, "/B", "chat", 7, 1));
        assertThat(values(ship, "", "*")).containsExactly("2", "7");
    }

    @Test
    void aSubscriberGetsThemThenLiveOnesAndHearsOfClears() {
        Ship ship = Ship.with(one, "/B", "/E");
        String id = ship.publish(plus(retained(ship, "/B", "score", 1, 1), "headers", Map.of("unit", "é\"")));
        try (TestSocket socket = two.socket("/v1/ws");
                TestSocket plain = two.socket("/v1/ws")) {
            ship.subscribe(plain, "/E", ">");
            socket.ok(plus(ship.subscription("/E", ">"), "retained", true));
            JsonNode value = socket.next();
            assertThat(value.path("id").asString()).isEqualTo(id);
            assertThat(value.at("/headers/unit").asString()).isEqualTo("é\"");
            assertThat(value.has("cursor")).isFalse();
            assertThat(describe(value)).isEqualTo("retained 1");
            assertThat(describe(socket.next())).isEqualTo("retained-end");

            one.delete("/v1/retained?topic=score&bus=" + ship.path("/B")).expect(204);
            ship.publish(retained(ship, "/B", "score", 2, 1));
            one.delete(ship.url("/B")).expect(204);
            ship.publish("/E", "last", 3);

            assertThat(next(socket, 4)).containsExactly("cleared score", "live 2", "cleared score", "live 3");
            assertThat(next(plain, 2)).containsExactly("live 2", "live 3");
        }
        assertThat(values(ship, "/E", ">")).isEmpty();
    }

    @Test
    void theyKeepTheirWithinAndFollowTheirBus() {
        Ship ship = Ship.with(one, "/B/C", "/B/D", "/E");
        Ship other = Ship.with(one, "");
        ship.publish(plus(retained(ship, "/B/C", "near", 1, 1), "within", ship.path("/B")));
        ship.publish(retained(ship, "/B/C", "far", 2, 1));
        assertThat(values(ship, "/B/D", ">")).containsExactly("1", "2");
        assertThat(values(ship, "/E", ">")).containsExactly("2");

        try (TestSocket left = two.socket("/v1/ws");
                TestSocket joined = two.socket("/v1/ws")) {
            left.ok(plus(ship.subscription("/E", "far"), "retained", true));
            joined.ok(plus(other.subscription("", "*"), "retained", true));
            assertThat(next(left, 2)).containsExactly("retained 2", "retained-end");
            String before = joined.await("retained-end").path("cursor").asString();

            String moved = ship.id("/B/C");
            one.post("/v1/detach", Map.of("bus", moved, "name", moved)).expect(200);
            one.post("/v1/attach", Map.of("parent", other.path(""), "child", moved))
                    .expect(200);

            assertThat(next(left, 2)).containsExactly("gap", "retained-end");
            assertThat(next(joined, 3)).containsExactly("gap", "retained 2", "retained-end");
            left.ok(plus(plus(other.subscription("", "*"), "retained", true), "after", before));
            assertThat(next(left, 3)).containsExactly("gap", "retained 2", "retained-end");
        }
    }

    @Test
    void aMoveOrRenameDisturbsOnlyThoseWhoMayHoldItsValues() {
        Ship ship = Ship.with(one, "/B");
        ship.publish(retained(ship, "/B", "far", 1, 1));
        ship.publish(plus(retained(ship, "/B", "near", 2, 1), "within", ship.path("/B")));
        try (TestSocket holding = two.socket("/v1/ws");
                TestSocket other = two.socket("/v1/ws")) {
            holding.ok(plus(ship.subscription("", "far"), "retained", true));
            other.ok(plus(ship.subscription("", "near"), "retained", true));
            assertThat(next(holding, 2)).containsExactly("retained 1", "retained-end");

            one.patch(ship.url("/B"), Map.of("name", "C")).expect(200);
            ship.publish("", "near", 3);

            holding.await("gap");
            assertThat(holding.await("message").path("sender").asString()).isEqualTo(ship.path("/C"));
            assertThat(next(other, 2)).containsExactly("retained-end", "live 3");
        }
    }

    @Test
    void aResumeGetsOnlyWhatItMissedUnlessThereIsAGap() {
        Ship ship = Ship.with(one, "");
        ship.publish(retained(ship, "", "score", 1, 1));
        Map<String, Object> subscribe = plus(ship.subscription("", ">"), "retained", true);
        String cursor = ship.feed("", "&after=now").path("cursor").asString();
        ship.publish(retained(ship, "", "lives", 2, 1));
        try (TestSocket resumed = two.socket("/v1/ws");
                TestSocket lost = two.socket("/v1/ws")) {
            resumed.ok(plus(subscribe, "after", cursor));
            lost.ok(plus(subscribe, "after", "000000000000-00000000.1"));
            assertThat(next(lost, 4)).containsExactly("gap", "retained 1", "retained 2", "retained-end");

            ship.publish("", "last", 3);
            assertThat(next(resumed, 2)).containsExactly("live 2", "live 3");
            assertThat(next(lost, 1)).containsExactly("live 3");
        }
    }

    @Test
    void manyAndLargeOnesComeInPages() {
        Ship ship = Ship.with(one, "");
        String padding = "x".repeat(2000);
        for (int from = 0; from < 2500; from += 250) {
            List<?> batch = IntStream.range(from, from + 250)
                    .mapToObj(n -> retained(ship, "", "entity." + n % 1250, List.of(n, padding), 2))
                    .toList();
            one.post("/v1/messages", batch).expect(202);
        }
        List<Integer> expected = IntStream.range(0, 2500).boxed().toList();

        try (TestSocket socket = two.socket("/v1/ws")) {
            socket.ok(plus(ship.subscription("", "entity.*"), "retained", true));
            assertThat(socket.await("message", 2500))
                    .map(value -> value.at("/data/0").asInt())
                    .isEqualTo(expected);
            socket.await("retained-end");
        }
        List<JsonNode> paged = new ArrayList<>();
        for (JsonNode page = null; page == null || page.path("more").asBoolean(); ) {
            String after = paged.isEmpty()
                    ? ""
                    : paged.get(paged.size() - 1).path("id").asString();
            page = two.get("/v1/retained?bus=" + ship.path("") + "&after=" + after)
                    .expect(200)
                    .json();
            page.path("messages").forEach(paged::add);
        }
        assertThat(paged).map(value -> value.at("/data/0").asInt()).isEqualTo(expected);
        one.delete(ship.url("")).expect(204);
        one.get(ship.url("")).expect(404);
    }

    @Test
    @Tag("slow")
    void aSubscriptionUnderFastPublishingNeverGoesBackAndEndsAtTheLatest() {
        Ship ship = Ship.with(one, "");
        int each = 10;
        try (TestSocket publisher = one.socket("/v1/ws");
                TestSocket reader = two.socket("/v1/ws")) {
            publisher.ok(plus(retained(ship, "", "score", 0, 1), "type", "publish"));
            for (int round = 0, latest = 0; round < 1000; round++) {
                for (int n = 0; n < each; n++) {
                    publisher.send(plus(retained(ship, "", "score", ++latest, 1), "type", "publish"));
                    if (n == round % each) {
                        reader.send(plus(ship.subscription("", "score"), "retained", true));
                    }
                }
                int value = reader.await("message").path("data").asInt();
                assertThat(value).isBetween(latest - each, latest);
                assertThat(next(reader, 1)).containsExactly("retained-end");
                while (value < latest) {
                    assertThat(next(reader, 1)).containsExactly("live " + ++value);
                }
                reader.ok(Map.of("type", "unsubscribe", "sub", "on"));
                assertThat(reader.drain())
                        .allMatch(frame -> frame.path("type").asString().equals("cursor"));
            }
        }
    }

    @Test
    void headersGoWithSimulatedDataAndHaveALimit() {
        Ship ship = Ship.with(one, "/B").bandwidth("/B", 1000);
        ship.publish(plus(ship.simulated("/B", 1), "headers", Map.of("trace", "a".repeat(4091))));
        JsonNode page = two.get(ship.feedUrl("", "&wait=10")).expect(200).json();
        assertThat(page.at("/messages/0/headers/trace").asString()).hasSize(4091);
        assertThat(page.path("erased").asBoolean(true)).isFalse();

        Map<String, Object> message = ship.message("", "t", 1);
        one.post("/v1/messages", plus(message, "headers", Map.of("trace", "é".repeat(2046))))
                .expect(413);
        for (Object wrong : List.of(List.of("a"), Map.of("a", Map.of()), "a")) {
            assertThat(one.post("/v1/messages", plus(message, "headers", wrong))
                            .expect(400)
                            .body())
                    .contains("headers");
        }
        for (Object wrong : List.of(true, 1001)) {
            assertThat(one.post("/v1/messages", plus(message, "retain", wrong))
                            .expect(400)
                            .body())
                    .contains("1 for the current one");
        }
        one.post("/v1/messages", plus(ship.simulated("", 1), "retain", 1)).expect(400);
    }

    @Test
    @Tag("slow")
    void theyOutlastTheLogAndARestartWithinTheirRoom() {
        try (TestRedis redis = TestRedis.start();
                Service router = Service.of(Jar.BUS)
                        .redis(redis)
                        .set("shardwire.bus.max-log-size", "2KB")
                        .set("shardwire.bus.max-retained-size", "20KB")
                        .start();
                TestSocket socket = router.http().socket("/v1/ws")) {
            Http http = router.http();
            Ship greedy = Ship.with(http, "");
            Ship modest = Ship.with(http, "");
            String large = "x".repeat(1000);
            List<String> answers = IntStream.range(0, 20)
                    .mapToObj(n -> http.post("/v1/messages", retained(greedy, "", "t" + n, large, 1)))
                    .map(reply -> reply.status() == 202 ? "kept" : reply.code())
                    .toList();
            assertThat(answers).containsOnly("kept", "too-many").startsWith("kept", "kept", "kept", "kept", "kept");
            assertThat(answers.subList(7, 20)).containsOnly("too-many");
            greedy.publish(retained(greedy, "", "t0", "y".repeat(1000), 1));
            modest.publish(retained(modest, "", "score", 1, 1));

            Await.until(
                    "the log to be trimmed",
                    () -> modest.feed("", "").path("erased").asBoolean());
            assertThat(modest.feed("", "").path("completeSince").asString()).startsWith("20");
            socket.ok(plus(modest.subscription("", ">"), "retained", true));
            assertThat(next(socket, 2)).containsExactly("retained 1", "retained-end");
            redis.restore(redis.snapshot());
            assertThat(next(socket, 3)).containsExactly("gap", "retained 1", "retained-end");

            redis.command("CONFIG", "SET", "maxmemory", 1);
            http.post("/v1/messages", retained(modest, "", "score", 2, 1)).expect(503);
            http.delete("/v1/retained?topic=score&bus=" + modest.path("")).expect(204);
            http.delete(greedy.url("")).expect(204);
            assertThat(redis.list("KEYS", "*retained*")).isEmpty();
        }
    }

    private static Map<String, Object> retained(Ship ship, String bus, String topic, Object data, int keep) {
        return plus(ship.message(bus, topic, data), "retain", keep);
    }

    private List<String> values(Ship ship, String bus, String pattern) {
        String url = "/v1/retained?bus=" + ship.path(bus) + "&pattern=" + Http.escape(pattern);
        return texts(two.get(url).expect(200).json().path("messages"), "data");
    }

    private static List<String> next(TestSocket socket, int count) {
        Set<String> aside = Set.of("cursor", "stale");
        return Stream.generate(() ->
                        socket.await(frame -> !aside.contains(frame.path("type").asString())))
                .limit(count)
                .map(BusRetainedIT::describe)
                .toList();
    }

    private static String describe(JsonNode frame) {
        if (frame.has("cleared")) {
            return "cleared " + frame.path("topic").asString();
        }
        String kind = frame.has("retained") ? "retained " : "live ";
        return frame.has("data")
                ? kind + frame.path("data")
                : frame.path("type").asString();
    }
}
