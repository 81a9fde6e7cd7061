package dev.shardwire.system.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import java.util.Map;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The router's caps. That on messages in transit guards its heap, those on keys and the log guard Redis. */
abstract class TenfoldBus extends TenfoldTotals {
    static final int MAX_KEYS = 1_000;
    static final int MAX_QUEUES = 100;

    private static final int LARGE_BYTES = 500_000;
    private static final int TENFOLD_LARGE = 10 * CAP_BYTES / LARGE_BYTES;

    private final Http other = as("other");

    TenfoldBus(Suite suite) {
        super(suite, suite.bus(0), "bus:admin bus:publish bus:subscribe");
    }

    @BeforeEach
    void createBuses() {
        other.post("/v1/buses", Map.of("path", "/slow", "bandwidth", 1)).expect(201);
        other.post("/v1/buses", Map.of("path", "/fast", "bandwidth", 1000)).expect(201);
    }

    @AfterEach
    void deleteBuses() {
        other.delete("/v1/buses/slow");
        other.delete("/v1/buses/fast");
        SOON.until(() -> service.metric("shardwire_bus_queued_bytes") == 0);
    }

    @Test
    void keys() {
        Map<String, Integer> answers = publish(10 * MAX_KEYS, 50, "\"data\":1,\"key\":\"%d\""::formatted);

        assertThat(answers).containsOnlyKeys("ok", "too-many");
        assertThat(answers.get("ok")).isBetween(MAX_KEYS / 3, MAX_KEYS / 2);
        assertThat(suite.redis().list("KEYS", "shardwire:{bus}:*:key:*")).hasSize(answers.get("ok"));
        other.post("/v1/messages", Map.of("bus", "/slow", "topic", "t", "data", 1, "key", "0"))
                .expect(202);
    }

    /** A message takes a minute, and a bus takes ten minutes of them. */
    @Test
    void backlogOfABus() {
        Map<String, Integer> answers = publish(100, 10, i -> "\"data\":1,\"size\":60");

        assertThat(answers).containsOnlyKeys("ok", "bus-congested");
        assertThat(answers.get("ok")).isBetween(10, 11);
        assertArrives("/slow", 0);
        assertArrives("/fast", 1);
    }

    @Test
    void sizeInTransit() {
        String fields = "\"size\":2,\"data\":" + jsonText(LARGE_BYTES);
        other.post("/v1/messages", Map.of("bus", "/slow", "topic", "ahead", "data", 1, "size", 150))
                .expect(202);
        Map<String, Integer> answers = publish(TENFOLD_LARGE, 1, i -> fields);

        assertThat(answers).containsOnlyKeys("ok", "too-many");
        assertThat(answers.get("ok") * LARGE_BYTES).isBetween(CAP_BYTES / 3, CAP_BYTES);
        assertArrives("/fast", 1);
    }

    @Test
    void sizeOfTheLog() {
        String feed = "/v1/messages?bus=/slow&limit=1&after=";
        String cursor =
                other.get(feed + "now").expect(200).json().path("cursor").asString();
        long before = redisBytes();
        String fields = "\"data\":" + jsonText(LARGE_BYTES);

        assertThat(publish(TENFOLD_LARGE, 1, i -> fields)).containsOnlyKeys("ok");
        assertThat(redisBytes() - before).isLessThan(2L * CAP_BYTES);
        JsonNode page = other.get(feed + cursor).expect(200).json();
        assertThat(page.path("missed").asBoolean()).isTrue();
        assertArrives("/fast", 0);
    }

    @Test
    void queuesOfOneSubject() {
        String join = "\"type\":\"subscribe\",\"sub\":\"%1$d\",\"bus\":\"/slow\",\"queue\":\"q%1$d\"";

        assertThat(offer(socket("greedy", "/v1/ws"), 10 * MAX_QUEUES, 70, join::formatted))
                .isEqualTo(Map.of("ok", MAX_QUEUES, "too-many", 9 * MAX_QUEUES));
        socket("other", "/v1/ws").ok("{" + join.formatted(-1) + "}");
    }

    @Test
    void jobsInTheAbandonedQueuesOfOneSubject() {
        String join = "\"type\":\"subscribe\",\"sub\":\"%1$d\",\"bus\":\"/slow\",\"queue\":\"q%1$d\"";
        try (TestSocket maker = socket("hoarder", "/v1/ws")) {
            assertThat(offer(maker, MAX_QUEUES / 2, 10, join::formatted)).containsOnlyKeys("ok");
        }
        String fields = "\"data\":" + jsonText(CAP_BYTES / MAX_QUEUES / 5);

        assertThat(publish(100, 1, i -> fields)).containsOnlyKeys("ok");

        JsonNode queues = other.get("/v1/queues?bus=/slow").expect(200).json().path("queues");
        assertThat(queues.valueStream()
                        .mapToInt(queue -> queue.path("bytes").asInt())
                        .sum())
                .isBetween(CAP_BYTES / 3, CAP_BYTES / 2);
    }

    @Test
    void jobsForAMemberThatReadsNothing() {
        TestSocket deaf = socket("deaf", "/v1/ws");
        deaf.ok(Map.of("type", "subscribe", "sub", "w", "bus", "/slow", "queue", "q", "prefetch", 1000));
        deaf.stopReading();
        double droppedBefore = service.metric("shardwire_dropped_total", "reason", "queue-full");
        String fields = "\"data\":" + jsonText(LARGE_BYTES);

        assertThat(publish(TENFOLD_LARGE, 1, i -> fields)).containsOnlyKeys("ok");

        JsonNode queue = other.get("/v1/queues?bus=/slow").expect(200).json().at("/queues/0");
        assertThat(queue.path("bytes").asInt()).isBetween(CAP_BYTES / 4, CAP_BYTES / 3);
        assertThat(service.metric("shardwire_dropped_total", "reason", "queue-full") - droppedBefore)
                .isEqualTo(TENFOLD_LARGE - queue.path("depth").asInt());
        other.post("/v1/messages", Map.of("bus", "/slow", "topic", "t", "data", 1))
                .expect(202);
        assertThat(other.get("/v1/queues?bus=/slow")
                        .json()
                        .at("/queues/0/depth")
                        .asInt())
                .isEqualTo(queue.path("depth").asInt() + 1);
    }

    private Map<String, Integer> publish(int count, int window, IntFunction<String> fields) {
        String start = "\"type\":\"publish\",\"bus\":\"/slow\",\"topic\":\"t\",";
        return offer(socket("greedy", "/v1/ws"), count, window, i -> start + fields.apply(i));
    }

    private void assertArrives(String bus, double size) {
        String feed = "/v1/messages?pattern=probe&bus=" + bus + "&after=";
        String cursor =
                other.get(feed + "now").expect(200).json().path("cursor").asString();
        other.post("/v1/messages", Map.of("bus", bus, "topic", "probe", "data", 1, "size", size))
                .expect(202);
        assertThat(other.get(feed + cursor + "&wait=15").expect(200).json().path("messages"))
                .hasSize(1);
    }

    private long redisBytes() {
        return Long.parseLong(suite.redis().info("used_memory"));
    }
}
