package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Jobs.dropped;
import static dev.shardwire.system.bus.Jobs.each;
import static dev.shardwire.system.bus.Jobs.member;
import static dev.shardwire.system.bus.Jobs.next;
import static dev.shardwire.system.bus.Jobs.shown;
import static dev.shardwire.system.bus.Jobs.step;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestCluster;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.testkit.TestSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;

/** Work queues at their bounds and through faults, on two routers with several partitions and a tiny log. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BusQueueFaultsIT {
    private static final int MAX_DEPTH = 10_000;
    private static final int MAX_BYTES = 12 << 20;

    @AutoClose
    private static final Suite suite = Suite.of(0, 2, 0)
            .set("shardwire.redis.partitions", 3)
            .set("shardwire.bus.max-log-size", "2MB")
            .set("shardwire.bus.max-queues", 3)
            .set("shardwire.bus.max-queue-depth", MAX_DEPTH)
            .set("shardwire.bus.max-queued-size", MAX_BYTES)
            .start();

    private final Http http = suite.bus(0).http();

    @AutoClose
    private final TestSocket socket = http.socket("/v1/ws");

    @BeforeEach
    void createWorlds() {
        for (String world : List.of("a", "b")) {
            http.post("/v1/buses", Map.of("path", "/" + world, "world", world)).expect(201);
        }
    }

    /** Once the buses are gone, so is every trace of their queues. */
    @AfterEach
    void deleteWorlds() {
        http.delete("/v1/buses/a").expect(204);
        http.delete("/v1/buses/b").expect(204);
        Await.until(
                "the queues' keys to go",
                () -> Stream.of("*:job*", "*:queue*")
                        .flatMap(pattern -> suite.redis().list("KEYS", pattern).stream())
                        .allMatch(key -> key.endsWith(":queue-routers")));
        Await.until("the totals to follow", () -> suite.bus(0).metric("shardwire_bus_queued_bytes") == 0);
        assertThat(suite.bus(0).log()).doesNotContain(" ERROR ");
    }

    @Test
    void aJobWithNoBusLeftToTellIsLogged() {
        http.post("/v1/buses", Map.of("path", "/c")).expect(201);
        Jobs.open(http, "/c");
        String id = Jobs.publish(http, "/c", 0, 1).get(0);

        http.delete("/v1/buses/c").expect(204);

        Await.until(
                "the log to name it",
                () -> (suite.bus(0).log() + suite.bus(1).log())
                        .lines()
                        .anyMatch(line -> line.contains(id) && line.contains("bus-gone")));
    }

    @Test
    void whatDoesNotFitIsAnnouncedUnderItsOwnId() {
        Jobs.open(http, "/a");
        Jobs.publish(http, "/a", 0, MAX_DEPTH - 1);
        try (TestSocket other = suite.bus(1).http().socket("/v1/ws")) {
            socket.ok(member("/a", "queue", "dead", "pattern", "bus.>"));
            other.ok(Map.of("type", "subscribe", "sub", "s", "bus", "/a", "pattern", "bus.dropped"));

            List<String> lost =
                    each("queue-full", Jobs.publish(http, "/a", 0, 3).subList(1, 3));

            assertThat(dropped(socket, 2)).isEqualTo(lost);
            assertThat(dropped(other, 2)).isEqualTo(lost);
        }
        assertThat(http.get("/v1/queues").json().at("/queues/1/depth").asInt()).isEqualTo(MAX_DEPTH);
    }

    @Test
    void theBoundsAreTotalsOfWhichAnAbandonedQueueTakesOnlyItsShare() {
        Jobs.open(http, "/a");
        Jobs.open(http, "/b");
        Jobs.open(http, "/b", "queue", "z", "pattern", "small");
        assertThat(socket.request(member("/a", "queue", "fourth")).path("code").asString())
                .isEqualTo("too-many");

        int first = flood("/a");
        Await.until("a heartbeat", () -> suite.bus(0).metric("shardwire_bus_queued_bytes") == first);
        assertThat(first).isBetween(MAX_BYTES * 2 / 5, MAX_BYTES / 2);
        assertThat(flood("/b")).isBetween(MAX_BYTES / 5, (MAX_BYTES - first) / 2);

        http.post("/v1/messages", Map.of("bus", "/b", "topic", "small", "data", 1))
                .expect(202);
        socket.ok(member("/b", "queue", "z", "pattern", "small"));
        assertThat(next(socket, 1)).containsExactly("1#1");
    }

    @Test
    void aFullRedisTakesNoNewQueueButCanBeWorkedOff() {
        Jobs.open(http, "/a");
        Jobs.publish(http, "/a", 0, 3);
        suite.redis().fill();
        try {
            assertThat(socket.request(member("/b")).path("status").asInt()).isEqualTo(503);
            socket.ok(member("/a", "prefetch", 1));
            socket.ok(step("nack", socket.await("message")));
            JsonNode job = socket.await("message");
            socket.ok(step("extend", job));
            socket.ok(step("ack", job));
            assertThat(next(socket, 1)).containsExactly("1#1");

            http.delete("/v1/queues?bus=/a&queue=work").expect(204);
            http.delete("/v1/queues?bus=/a&queue=work").expect(204);
            Await.until(
                    "the jobs to go",
                    () -> suite.redis().list("KEYS", "*:job:*").isEmpty());
        } finally {
            suite.redis().makeRoom();
        }
    }

    @Test
    void aMemberHearsOfARollbackAndGoesOnEvenIfItsQueueWasLost() {
        Jobs.open(http, "/a");
        Jobs.publish(http, "/a", 0, 1);
        byte[] earlier = suite.redis().snapshot();
        String epoch = socket.ok(member("/a")).path("epoch").asString();
        socket.ok(step("ack", socket.await("message")));
        try (TestSocket other = http.socket("/v1/ws")) {
            other.ok(member("/b"));

            suite.redis().restore(earlier);

            assertThat(socket.await("gap").path("epoch").asString()).isGreaterThan(epoch);
            assertThat(next(socket, 1)).containsExactly("0#1");
            other.await("gap");
            Await.until(
                    "the queue to be back",
                    () -> http.get("/v1/queues").json().at("/queues/1/members").asInt(0) == 1);
            Jobs.publish(http, "/b", 1, 2);
            assertThat(next(other, 1)).containsExactly("1#1");
        }
        Await.until(
                "the other router", () -> suite.bus(1).http().get("/v1/queues").status() == 200);
    }

    @Test
    void aQueueExpiresOnlyWithoutMembersAndWithNobodyReading() {
        try (TestRedis redis = TestRedis.start();
                Service router = Service.of(Jar.BUS)
                        .redis(redis)
                        .set("shardwire.bus.max-queue-idle-time", "2s")
                        .start();
                TestSocket worker = router.http().socket("/v1/ws")) {
            Http own = router.http();
            own.post("/v1/buses", Map.of("path", "/a")).expect(201);
            worker.ok(member("/a", "queue", "manned", "pattern", "other"));
            Jobs.open(own, "/a");
            List<String> ids = Jobs.publish(own, "/a", 0, 2);
            Await.until(
                    "the empty one to expire",
                    () -> router.metric("shardwire_dropped_total", "reason", "queue-expired") == 2);
            assertThat(Ship.texts(own.get("/v1/queues").json().path("queues"), "queue"))
                    .containsExactly("manned");

            worker.close();
            Await.until("the other to expire", () -> redis.number("EXISTS", "shardwire:{bus}:v1:queues") == 0);
            assertThat(own.get("/v1/messages?bus=/a&pattern=bus.dropped").json().path("messages"))
                    .map(notice -> notice.at("/data/id").asString())
                    .isEqualTo(ids);
        }
    }

    @Test
    void onAClusterAQueueMovesWithItsSlotAndAHolderKeepsItsJob() {
        try (TestCluster cluster = TestCluster.start();
                Service router = Service.of(Jar.BUS).redis(cluster).start();
                TestSocket worker = router.http().socket("/v1/ws")) {
            router.http().post("/v1/buses", Map.of("path", "/a")).expect(201);
            worker.ok(member("/a", "prefetch", 1, "ackSeconds", 600));
            Jobs.publish(router.http(), "/a", 0, 2);
            JsonNode job = worker.await("message");

            cluster.moveSlot(cluster.slotOf("{bus}"));

            worker.await("gap");
            worker.ok(step("ack", job));
            assertThat(next(worker, 1)).containsExactly("1#1");
        }
    }

    /** It comes last, since a router stays dead. */
    @Test
    @Order(Integer.MAX_VALUE)
    void everyJobIsDoneAndNoneHasTwoHoldersWhileWorkersAndARouterAreKilled() {
        var ledger = new Worker.Ledger();
        List<Worker> workers = new ArrayList<>();
        Jobs.open(http, "/b");
        Jobs.publish(suite.bus(1).http(), "/b", 0, MAX_DEPTH / 2);
        IntStream.range(0, 6)
                .forEach(n -> workers.add(new Worker(suite.bus(n % 2).http(), "/b", ledger)));
        Jobs.publish(http, "/b", MAX_DEPTH / 2, MAX_DEPTH);

        // The test drives the workers itself, so each kill comes in the middle of the work however fast the machine is.
        for (int kill = 1; kill <= 9; kill++) {
            workUntil(workers, ledger, kill * 1000);
            if (kill == 5) {
                workers.forEach(Worker::awaitJob);
                suite.bus(1).kill();
            } else {
                workers.remove(0).kill();
                workers.add(new Worker(suite.bus(kill < 5 ? kill % 2 : 0).http(), "/b", ledger));
            }
        }
        workUntil(workers, ledger, MAX_DEPTH);
        Await.until("the queue to be empty", () -> {
            workers.forEach(Worker::work);
            return shown(http, "/b").path("depth").asInt() == 0;
        });

        assertThat(ledger.done).hasSize(MAX_DEPTH);
        assertThat(ledger.repeatedJobs()).isGreaterThan(16);
        assertThat(ledger.jobsWithTwoHolders()).isEmpty();
        long alive = workers.stream().filter(Worker::isConnected).count();
        Await.until(
                "the dead router's members to cease to count",
                () -> shown(http, "/b").path("members").asInt() == alive);
        workers.forEach(Worker::kill);
    }

    private static void workUntil(List<Worker> workers, Worker.Ledger ledger, int done) {
        long deadlineNanos = System.nanoTime() + Duration.ofSeconds(60).toNanos();
        while (ledger.done.size() < done) {
            assertThat(System.nanoTime())
                    .as("%d jobs are done", ledger.done.size())
                    .isLessThan(deadlineNanos);
            workers.forEach(Worker::work);
        }
    }

    /** Returns what the bus's first queue then holds. */
    private int flood(String bus) {
        Map<String, Object> job = Map.of("bus", bus, "topic", "job.a", "data", "x".repeat(MAX_BYTES / 40));
        IntStream.range(0, 30).forEach(n -> http.post("/v1/messages", job).expect(202));
        return shown(http, bus).path("bytes").asInt();
    }
}
