package dev.shardwire.system.bus;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.BusListener;
import dev.shardwire.bus.client.Message;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestCluster;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.testkit.TestSocket;
import dev.shardwire.wire.json.RawJson;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** One socket to the router carries a world whose master is down, and one whose master works. */
class PartitionAwayIT {
    private static TestCluster cluster;
    private static Suite suite;
    private static TestRedis victim;
    private static String away;
    private static String healthy;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start();
        suite = Suite.on(cluster, 1, 1, 1).start().awaitRegistered();
        victim = cluster.anotherMasterThanOf(cluster.slotOf("{naming}"));
        // Without a replica to take over, the outage lasts until the test ends it.
        cluster.replicaOf(victim).kill();
        for (int number = 0; away == null || healthy == null; number++) {
            assertThat(number).as("worlds that all fell on one side").isLessThan(16);
            String path = "/world-" + number;
            JsonNode bus = suite.bus(0)
                    .http()
                    .post("/v1/buses", Map.of("path", path, "world", "world-" + number))
                    .expect(201)
                    .json();
            if (victim.list("KEYS", "*:buses").stream()
                    .anyMatch(key ->
                            victim.list("HKEYS", key).contains(bus.path("id").asString()))) {
                away = path;
            } else {
                healthy = path;
            }
        }
    }

    @AfterAll
    static void stop() {
        try (TestCluster stopping = cluster) {
            suite.close();
        }
    }

    @Test
    void aClientAndAGatewayKeepTheOtherWorldGoingAndThenCatchUp() {
        try (BusClient client = BusClient.to(URI.create(suite.bus(0).url()))
                        .publishTimeout(Duration.ofMinutes(2))
                        .start();
                TestSocket player = suite.gateway(0).http().socket("/v1/ws?peer=Ann&listen=*")) {
            player.await("ready");
            List.of(away, healthy).forEach(group -> player.ok(join(group)));
            Counting.Listener inHealthy = Counting.listen(client, healthy);
            Listener inAway = new Listener();
            client.subscribe(away, "count", inAway)
                    .ready()
                    .orTimeout(30, SECONDS)
                    .join();

            victim.kill();
            inAway.toldAway.orTimeout(30, SECONDS).join();

            // Taking turns makes a run of each publish, and more of them than a partition remembers.
            List<CompletableFuture<String>> waiting = new ArrayList<>();
            for (int number = 0; number < 6000; number++) {
                waiting.add(client.publish(away, "count", RawJson.of(number)));
                client.publish(healthy, "count", RawJson.of(number));
            }
            inHealthy.awaitExactly(6000);
            assertThat(waiting).noneMatch(CompletableFuture::isDone);
            Await.until(
                    "a join that does not wait for its deadline",
                    () -> player.request(join(away)).path("detail").asString().contains("partition is away"));
            assertThat(player.request(send(away, "lost")).path("status").asInt())
                    .isEqualTo(503);
            player.ok(send(healthy, "meanwhile"));
            assertThat(player.await("object").path("data").asString()).isEqualTo("meanwhile");

            victim.restart();

            CompletableFuture.allOf(waiting.toArray(CompletableFuture[]::new))
                    .orTimeout(60, SECONDS)
                    .join();
            Await.until("the last message", () -> inAway.numbers.contains(5999));
            assertThat(List.copyOf(inAway.numbers))
                    .isEqualTo(IntStream.range(0, 6000).boxed().toList());
            inHealthy.awaitExactly(6000);
            assertThat(player.await("gap").path("group").asString()).isEqualTo(away);
            Await.until(
                    "a send to pass", () -> !player.request(send(away, "again")).has("code"));
            assertThat(player.await("object").path("data").asString()).isEqualTo("again");
        }
    }

    private static Map<String, Object> join(String group) {
        return Map.of("type", "join", "bus", group);
    }

    private static Map<String, Object> send(String group, String data) {
        return Map.of("type", "send", "target", group, "prefix", "NOTE", "data", data);
    }

    private static final class Listener implements BusListener {
        final CompletableFuture<Boolean> toldAway = new CompletableFuture<>();
        final Queue<Integer> numbers = new ConcurrentLinkedQueue<>();

        @Override
        public void onMessage(Message message) {
            numbers.add(message.data().as(Integer.class));
        }

        @Override
        public void onPartitionAway() {
            toldAway.complete(true);
        }
    }
}
