package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The calls with which an operator looks into a bus. */
@SharedSuite(Setup.LOCAL_MODE)
class BusInspectionIT {
    private final Suite suite;
    private final Http one;
    private final Http two;

    BusInspectionIT(Suite suite) {
        this.suite = suite;
        one = suite.bus(0).http();
        two = suite.bus(1).http();
    }

    @Test
    void arrivalsComeNewestFirstInPagesOfAnySize() {
        Ship ship = Ship.with(one, "/B", "/E");
        List<String> newestFirst = new ArrayList<>();
        for (int entry = 0; entry < 6; entry++) {
            // The large entries do not fit one read of the log together.
            String padding = "x".repeat(entry % 2 * 100_000);
            List<Map<String, Object>> messages = IntStream.range(0, 3)
                    .mapToObj(index -> ship.message("/B", "t", padding))
                    .toList();
            texts(one.post("/v1/messages", messages).expect(202).json(), "id").forEach(id -> newestFirst.add(0, id));
            ship.publish(Ship.plus(ship.message("/B", "t", 0), "within", ship.path("/B")));
        }

        for (int limit : List.of(1, 4, 100)) {
            List<String> ids = new ArrayList<>();
            String before = "";
            do {
                JsonNode page = arrivals(ship, "&limit=" + limit + "&before=" + before);
                assertThat(page.path("arrivals")).hasSizeLessThanOrEqualTo(limit);
                ids.addAll(texts(page.path("arrivals"), "id"));
                before = page.path("next").asString("");
            } while (!before.isEmpty());
            assertThat(ids).as("in pages of %d", limit).isEqualTo(newestFirst);
        }
    }

    @Test
    void anArrivalHasItsTimeAndAfterGivesOnlyNewerOnes() {
        Ship ship = Ship.with(one, "/E");
        String first = ship.publish("", "hull.breach", 1);
        JsonNode page = arrivals(ship, "");
        String after = "&after=" + page.path("cursor").asString();
        assertThat(page.at("/arrivals/0/at")).isEqualTo(ship.trace(first).path("publishedAt"));
        assertThat(arrivals(ship, after).path("arrivals")).isEmpty();

        String second = ship.publish("", "door.open", 2);

        assertThat(texts(arrivals(ship, after).path("arrivals"), "id")).containsExactly(second);
        assertThat(texts(arrivals(ship, "&pattern=hull.*").path("arrivals"), "id"))
                .containsExactly(first);
        JsonNode ofAnotherEpoch = arrivals(ship, "&after=0-0.1");
        assertThat(ofAnotherEpoch.path("missed").asBoolean()).isTrue();
        assertThat(texts(ofAnotherEpoch.path("arrivals"), "id")).containsExactly(second, first);
    }

    @Test
    void aRouterListsItsOwnSubscriptionsAndEverybodysResponders() {
        Ship ship = Ship.with(one, "/E");
        try (TestSocket shop = ship.serve(two, "/E", "shop.*");
                TestSocket reader = one.socket("/v1/ws")) {
            ship.subscribe(reader, "/E", "hull.>");
            ship.subscribe(reader, "", "elsewhere");
            shop.ok(Map.of("type", "subscribe", "sub", "news", "bus", ship.path("/E"), "pattern", "news"));

            assertThat(subscribers(two, ship)).containsExactly("shop.* true socket", "news false socket");
            Await.until(
                    "the other router's responder",
                    () -> subscribers(one, ship).equals(List.of("shop.* true -", "hull.> false socket")));
            JsonNode cut =
                    one.get("/v1/subscribers?limit=1&bus=" + ship.path("/E")).json();
            assertThat(cut.path("subscribers")).hasSize(1);
            assertThat(cut.path("total").asInt()).isEqualTo(2);
            assertThat(cut.path("router").asString()).isEqualTo(suite.bus(0).url());
        }
    }

    @Test
    void aBusIsFoundByAPartOfItsNameOrPath() {
        Ship ship = Ship.with(one, "/Écurie/stall", "/deck/écurie-2");
        String url = "/v1/buses?under=" + ship.path("") + "&find=";

        JsonNode byName =
                two.get(url + Http.escape(" e\u0301cur ") + "&limit=1").json();

        assertThat(texts(byName.path("buses"), "name")).containsExactly("Écurie");
        assertThat(byName.path("total").asInt()).isEqualTo(2);
        assertThat(texts(two.get(url + "rie/ST").json().path("buses"), "name")).containsExactly("stall");
    }

    private JsonNode arrivals(Ship ship, String query) {
        return two.get("/v1/arrivals?bus=" + ship.path("/E") + query)
                .expect(200)
                .json();
    }

    private static List<String> subscribers(Http router, Ship ship) {
        return router.get("/v1/subscribers?bus=" + ship.path("/E"))
                .expect(200)
                .json()
                .path("subscribers")
                .valueStream()
                .map(one -> "%s %s %s"
                        .formatted(
                                one.path("pattern").asString(),
                                one.path("serves"),
                                one.path("client").asString("-")))
                .toList();
    }
}
