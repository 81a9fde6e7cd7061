package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.plus;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.testkit.EventStream;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import dev.shardwire.wire.json.RawJson;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Bursts and readers that fall behind, on a small heap and under Netty's paranoid leak detection. */
class BusSlowReadersIT {
    private static final RawJson KILOBYTES = RawJson.of("x".repeat(20_000));
    private static Suite suite;
    private static Service router;

    @BeforeAll
    static void start() {
        suite = Suite.of(0, 1, 0).set("shardwire.limits.silence", "4s");
        router = suite.bus(0)
                .jvmFlags(
                        "-Dio.netty.leakDetection.level=paranoid",
                        "-Dio.netty.leakDetection.targetRecords=0",
                        "-Xmx128m");
        suite.start();
    }

    @AfterAll
    static void stop() {
        try (Suite stopping = suite) {
            // Netty reports a leak when it next allocates after the leaked buffer was collected, which the bursts
            // cause.
            assertThat(stopping.bus(0).log()).doesNotContain("LEAK", "ERROR", "OutOfMemory");
        }
    }

    private static BusClient client() {
        return BusClient.to(URI.create(router.url()))
                .silence(Duration.ofSeconds(30))
                .start();
    }

    private static void publish(BusClient client, String bus, int count) {
        for (int sent = 0; sent < count; sent += 100) {
            CompletableFuture.allOf(IntStream.range(0, 100)
                            .mapToObj(n -> client.publish(bus, "bulk", KILOBYTES))
                            .toArray(CompletableFuture[]::new))
                    .join();
        }
    }

    @Test
    void healthyReaderSurvivesABurst() {
        Ship ship = Ship.with(router.http(), "/B");
        try (BusClient publisher = client();
                BusClient reader = client()) {
            List<Counting.Listener> listeners = IntStream.range(0, 3)
                    .mapToObj(n -> Counting.listen(reader, ship.path("/B")))
                    .toList();
            double closes = router.metric("shardwire_socket_closes_total", "reason", "slow-consumer");
            for (int n = 0; n < 100_000; n++) {
                publisher.publish(ship.path(""), "count", RawJson.of(n));
            }
            listeners.forEach(listener -> listener.awaitExactly(100_000));
            assertThat(router.metric("shardwire_socket_closes_total", "reason", "slow-consumer"))
                    .isEqualTo(closes);
        }
    }

    /** A copy for each would be more than the heap. */
    @Test
    void oneLargeMessageReachesManyWaitingFeeds() {
        Ship ship = Ship.with(router.http(), "/B");
        Await.until("earlier subscriptions to go", () -> router.metric("shardwire_bus_subscriptions") == 0);
        List<CompletableFuture<Boolean>> polls = new ArrayList<>();
        String cargo = "x".repeat(999_999) + "é";
        for (int n = 0; n < 80; n++) {
            polls.add(router.http()
                    .sendAsync("GET", ship.feedUrl("/B", "&after=now&wait=30"), null)
                    .thenApply(reply ->
                            reply.json().at("/messages/0/data").asString().equals(cargo)));
        }
        try (EventStream stream = router.http().events(ship.feedUrl("/B", "&after=now"))) {
            Await.until("the feeds to wait", () -> router.metric("shardwire_bus_subscriptions") == polls.size() + 1);
            ship.publish("", "cargo", cargo);

            assertThat(polls).allMatch(CompletableFuture::join);
            assertThat(stream.await(event -> event.data().contains("cargo"))
                            .json()
                            .at("/messages/0/data")
                            .asString())
                    .isEqualTo(cargo);
        }
    }

    /** The stalled reader is owed 150 MB, more than the heap. */
    @Test
    void readerThatStopsIsClosedAndHoldsUpNobody() {
        Ship ship = Ship.with(router.http(), "/B");
        List<BusClient> readers =
                Stream.generate(BusSlowReadersIT::client).limit(9).toList();
        try (TestSocket stalled = router.http().socket("/v1/ws");
                BusClient publisher = client()) {
            List<AtomicInteger> counts = new ArrayList<>();
            for (BusClient reader : readers) {
                AtomicInteger count = new AtomicInteger();
                counts.add(count);
                reader.subscribe(ship.path("/B"), "bulk", message -> count.incrementAndGet())
                        .ready()
                        .join();
            }
            ship.subscribe(stalled, "/B", ">");
            stalled.stopReading();

            RawJson cargo = RawJson.of("x".repeat(1_000_000));
            IntStream.range(0, 140)
                    .forEach(n ->
                            publisher.publish(ship.path(""), "cargo", cargo).join());
            publish(publisher, ship.path(""), 500);

            Await.until("the others to get everything", () -> counts.stream().allMatch(count -> count.get() == 500));
            Await.until("the close", () -> router.metric("shardwire_dropped_total", "reason", "slow-consumer") == 1);
            stalled.resumeReading();
            assertThat(stalled.awaitClose()).isEqualTo(new TestSocket.Close(4001, "slow-consumer"));
            Await.until(
                    "the close to be counted",
                    () -> router.metric("shardwire_socket_closes_total", "reason", "slow-consumer") > 0);
        } finally {
            readers.forEach(BusClient::close);
        }
    }

    @Test
    void socketsThatCloseWithFullQueuesLeaveNothingBehind() {
        Ship ship = Ship.with(router.http(), "/B");
        List<TestSocket> stalled = Stream.of("/v1/ws", "/v1/ws?batch=true", "/v1/ws", "/v1/ws?batch=true")
                .map(router.http()::socket)
                .toList();
        try (BusClient publisher = client()) {
            for (TestSocket socket : stalled) {
                IntStream.range(0, 10).forEach(n -> socket.ok(plus(ship.subscription("/B", "bulk"), "sub", n)));
                socket.stopReading();
            }
            publish(publisher, ship.path(""), 100);
            stalled.forEach(TestSocket::abort);

            Await.until("the subscriptions to go", () -> router.metric("shardwire_bus_subscriptions") == 0);
            double collections = router.metric("jvm_gc_pause_seconds_count");
            publish(publisher, ship.path(""), 1000);
            assertThat(router.metric("jvm_gc_pause_seconds_count")).isGreaterThan(collections);
        }
    }
}
