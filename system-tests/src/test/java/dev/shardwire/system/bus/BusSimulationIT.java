package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Clocks, links and whole scenarios, over two routers. */
@SharedSuite(Setup.LOCAL_MODE)
class BusSimulationIT {
    private static final AtomicInteger MADE = new AtomicInteger();

    private final String name = "sim" + MADE.incrementAndGet();
    private final String root = "/" + name;
    private final String world = "/v1/worlds/" + name;
    private final Http one;
    private final Http two;

    BusSimulationIT(Suite suite) {
        one = suite.bus(0).http();
        two = suite.bus(1).http();
        one.put(world + "/topology", """
                {"buses": [{"path": "%1$s/dish", "bandwidth": 500, "latencyMs": 1.5}, {"path": "%1$s", "bandwidth": 1000}]}""".formatted(root)).expect(200);
        two.patch(world, Map.of("speed", 0)).expect(200);
    }

    private String publish(double size) {
        return one.post("/v1/messages", Map.of("bus", root, "topic", "t", "data", 1, "size", size))
                .expect(202)
                .json()
                .path("id")
                .asString();
    }

    private JsonNode advance(String body) {
        return two.post(world + "/advance", body).expect(200).json();
    }

    private JsonNode heardOnDish() {
        return one.get("/v1/messages?limit=10000&bus=" + root + "/dish")
                .expect(200)
                .json()
                .path("messages");
    }

    @Test
    void stepsGiveTheTimesWorkedOutByHand() {
        String id = publish(100);
        publish(100);
        assertThat(two.get("/v1/buses/" + name).json().path("backlogMs").asInt())
                .isEqualTo(200);
        assertThat(two.get("/v1/routes?size=100&from=" + root)
                        .json()
                        .at("/hops/0/arrivesInMs")
                        .toString())
                .isEqualTo("301.5");

        assertThat(advance("{\"toNext\": true}").path("nowMs").toString()).isEqualTo("100");
        assertThat(advance("{\"ms\": 201.499}").path("nowMs").toString()).isEqualTo("301.499");
        assertThat(heardOnDish()).isEmpty();
        assertThat(texts(one.get("/v1/messages/" + id).json().path("pending"), "atMs"))
                .containsExactly("301.5");

        assertThat(advance("{\"toMs\": 600}")).isEqualTo(advance("{\"toMs\": 600}"));
        assertThat(texts(heardOnDish(), "atMs")).containsExactly("301.5", "501.5");
        assertThat(one.get(world).json().toString())
                .endsWith("\"speed\":0,\"seed\":0,\"sizeFromData\":false,\"nowMs\":600,\"nextMs\":null}");
    }

    @Test
    void anAdvanceAnswersOnlyOnceAllItsArrivalsLieBeforeItsCursor() {
        for (int i = 0; i < 4; i++) {
            one.post("/v1/messages", Collections.nCopies(2000, Map.of("bus", root, "topic", "t", "data", 1, "size", 1)))
                    .expect(202);
        }

        String cursor = advance("{\"ms\": 60000}").path("cursor").asString();

        assertThat(two.get(world).json().path("nextMs").isNull()).isTrue();
        assertThat(one.get("/v1/messages?bus=" + root + "/dish&after=" + cursor)
                        .json()
                        .path("messages"))
                .isEmpty();
    }

    @Test
    void aHurriedWorldRunsByItself() {
        publish(100_000);

        one.patch(world, Map.of("speed", 1000)).expect(200);

        assertThat(two.get("/v1/messages?wait=20&bus=" + root + "/dish")
                        .json()
                        .at("/messages/0/atMs")
                        .toString())
                .isEqualTo("300001.5");
        assertThat(two.post(world + "/advance", "{\"ms\": 1}").expect(409).code())
                .isEqualTo("not-paused");
    }

    @Test
    void twoRoutersGiveWhatOneGives() {
        var turn = new AtomicInteger();
        List<String> alone = new Voyage(42, () -> one).run();

        assertThat(alone)
                .anyMatch(line -> line.contains("lost"))
                .anyMatch(line -> line.contains("bus-down"))
                .hasSizeGreaterThan(100);
        assertThat(new Voyage(42, () -> turn.incrementAndGet() % 2 == 0 ? one : two).run())
                .isEqualTo(alone);
        assertThat(new Voyage(43, () -> one).run()).isNotEqualTo(alone);
    }

    @Test
    void sizeFromDataHoldsTransientMessagesTooButNotASizeOfZero() {
        one.patch(world, Map.of("sizeFromData", true)).expect(200);
        two.post("/v1/messages", Map.of("bus", root, "topic", "logged", "data", "12345678"))
                .expect(202);
        one.post("/v1/messages", Map.of("bus", root, "topic", "posted", "data", 1, "transient", true))
                .expect(202);
        try (TestSocket socket = one.socket("/v1/ws")) {
            socket.ok(Map.of("type", "publish", "bus", root, "topic", "sent", "data", 12, "transient", true));
        }
        two.post("/v1/messages", Map.of("bus", root, "topic", "real", "data", 1, "size", 0))
                .expect(202);

        advance("{\"ms\": 1000}");

        assertThat(texts(heardOnDish(), "topic")).containsExactly("real", "logged", "posted", "sent");
        assertThat(texts(heardOnDish(), "size")).containsExactly("0", "10", "1", "2");
    }

    @Test
    void aPatchKeepsWhatItLeavesOutAndAnExportGoesBackInUnchanged() {
        String dish = "/v1/buses/" + Http.escape(root + "/dish");
        one.patch(dish, "{\"bandwidth\": null, \"loss\": 0.5, \"jitterMs\": 0.25}")
                .expect(200);

        String exported = two.get(world + "/topology").expect(200).body();

        assertThat(exported).isEqualTo("""
                {"buses":[{"path":"%1$s","bandwidth":1000},{"path":"%1$s/dish","latencyMs":1.5,"jitterMs":0.25,"loss":0.5}]}""".formatted(root));
        one.patch(dish, Map.of("down", true)).expect(200);
        assertThat(two.put(world + "/topology", exported).expect(200).body()).isEqualTo(exported);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PATCH |           | {"speed": 1001}                                | 'speed' must be from 0
            PATCH |           | {"speed": -1}                                  | 'speed' must be from 0
            PATCH |           | {"seed": 1.5}                                  | seed
            PATCH |           | {"seed": 9007199254740992}                     | 'seed' must be from
            POST  | /advance  | {}                                             | exactly one
            POST  | /advance  | {"ms": 1, "toNext": true}                      | exactly one
            POST  | /advance  | {"ms": -1}                                     | cannot go back
            POST  | /advance  | {"toMs": 1e300}                                | 30,000 years
            PUT   | /topology | {"buses": []}                                  | at least one
            PUT   | /topology | {"buses": [{"path": "/a", "loss": 5}]}         | At index 0: 'loss'
            PUT   | /topology | {"buses": [{"path": "/a", "latencyMs": -1}]}   | At index 0: 'latencyMs'
            PUT   | /topology | {"buses": [{"path": "/a"}, {"path": "a/"}]}    | At index 1: /a is listed twice
            """, quoteCharacter = '`')
    void aMistakeIsNamed(String method, String path, String body, String cause) {
        assertThat(one.send(method, world + Objects.toString(path, ""), body)
                        .expect(400)
                        .json()
                        .path("detail")
                        .asString())
                .contains(cause);
    }
}
