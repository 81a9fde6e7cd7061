package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.plus;
import static dev.shardwire.system.bus.Ship.texts;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.testkit.EventStream;
import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import java.net.URI;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Whatever happens to Redis, delivery resumes or a gap is sent. The second router reaches Redis through a proxy. */
class BusRedisFaultsIT {
    private static Suite suite;
    private static FaultyProxy proxy;
    private static Http direct;
    private static Http proxied;

    @BeforeAll
    static void start() {
        suite = Suite.of(0, 2, 0).set("shardwire.bus.max-log-size", "2MB");
        proxy = FaultyProxy.to(suite.redis().port());
        suite.bus(1).redis(proxy);
        suite.start();
        direct = suite.bus(0).http();
        proxied = suite.bus(1).http();
    }

    @AfterEach
    void heal() {
        proxy.heal();
        awaitServing();
    }

    @AfterAll
    static void stop() {
        try (Suite stopping = suite) {
            proxy.close();
            stopping.services().forEach(router -> assertThat(router.log()).doesNotContain("ERROR"));
        }
    }

    private static void awaitServing() {
        Await.until(
                "both routers to serve",
                () -> Stream.of(direct, proxied)
                        .allMatch(http -> http.get("/v1/buses").status() == 200));
    }

    /** The next gaps and messages, the latter as their data. */
    private static List<String> next(TestSocket socket, int count) {
        return Stream.generate(() -> socket.await(frame ->
                        frame.has("data") || frame.path("type").asString().equals("gap")))
                .limit(count)
                .map(frame -> frame.path("data").asString("gap"))
                .toList();
    }

    @Test
    void restartIsAGapAndKeepsBusesAndMessagesInTransit() {
        Ship ship = Ship.with(direct, "/B", "/E").bandwidth("/E", 1000);
        try (TestSocket socket = proxied.socket("/v1/ws")) {
            String cursor = ship.subscribe(socket, "/B", ">");
            ship.publish("/E", "n", "before");
            assertThat(next(socket, 1)).containsExactly("before");
            String id = ship.publish(plus(ship.simulated("/E", 1000), "data", "slow"));

            suite.redis().kill();
            Reply refused = direct.post("/v1/messages", ship.message("/E", "n", "refused"))
                    .expect(503);
            assertThat(refused.header("Retry-After")).isNotEmpty();
            suite.redis().restart();

            assertThat(next(socket, 2)).containsExactly("gap", "slow");
            awaitServing();
            assertThat(texts(ship.landed(id).path("reached"), "afterMs")).containsOnly("1000");
            JsonNode page = ship.feed("/B", "&after=" + cursor);
            assertThat(page.path("missed").asBoolean()).isTrue();
            assertThat(texts(page.path("messages"), "data")).containsExactly("before", "slow");
            assertThat(ship.feed("/B", "&after=" + page.at("/messages/0/cursor").asString())
                            .path("missed")
                            .asBoolean())
                    .isFalse();
        }
    }

    @Test
    void rollbackIsAGapEvenWhenNewMessagesOvertakeAnOldCursor() {
        Ship ship = Ship.with(direct, "/B");
        byte[] backup = suite.redis().snapshot();
        try (TestSocket live = proxied.socket("/v1/ws");
                TestSocket returning = direct.socket("/v1/ws")) {
            ship.subscribe(live, "/B", ">");
            ship.publish("/B", "n", "lost");
            String cursor = live.await("message").path("cursor").asString();

            suite.redis().restore(backup);
            awaitServing();
            List.of("one", "two").forEach(data -> ship.publish("/B", "n", data));

            assertThat(next(live, 3)).containsExactly("gap", "one", "two");
            returning.ok(plus(ship.subscription("/B", ">"), "after", cursor));
            assertThat(next(returning, 3)).containsExactly("gap", "one", "two");
        }
    }

    @Test
    void emptiedRedisEndsSubscriptions() {
        Ship ship = Ship.with(direct, "/B");
        try (TestSocket socket = proxied.socket("/v1/ws")) {
            ship.subscribe(socket, "/B", ">");
            suite.redis().empty();
            assertThat(socket.await("error").path("code").asString()).isEqualTo("bus-gone");
        }
    }

    @Test
    void frozenLogReaderOnlyDelays() {
        Ship ship = Ship.with(direct, "/B");
        try (TestSocket socket = proxied.socket("/v1/ws")) {
            ship.subscribe(socket, "/B", ">");
            proxy.awaitLink("XREAD").swallow();
            List.of("one", "two").forEach(data -> ship.publish("/B", "n", data));
            assertThat(next(socket, 2)).containsExactly("one", "two");
        }
    }

    @Test
    void routerCutOffFromRedisSaysSoAndThenDeliversWhatItMissed() {
        Ship ship = Ship.with(direct, "/B");
        try (TestSocket socket = proxied.socket("/v1/ws")) {
            ship.subscribe(socket, "/B", ">");
            proxy.refuse();
            ship.publish("/B", "n", "meanwhile");
            socket.await("stale");
            proxy.heal();
            assertThat(next(socket, 1)).containsExactly("meanwhile");
        }
    }

    @Test
    void eventStreamThatResumesDuringAnOutageStaysOpen() {
        Ship ship = Ship.with(direct, "/B");
        String cursor = ship.feed("/B", "&after=now").path("cursor").asString();
        proxy.refuse();
        ship.publish("/B", "n", "meanwhile");
        try (EventStream stream = proxied.header("Last-Event-ID", cursor).events(ship.feedUrl("/B", ""))) {
            assertThat(stream.next().name()).isEqualTo("problem");
            proxy.heal();
            assertThat(stream.await(event -> !event.name().equals("problem")).data())
                    .contains("meanwhile");
        }
    }

    @Test
    void losingTheLogsCounterAloneStopsNoPublish() {
        Ship ship = Ship.with(direct, "/B", "/E");
        direct.delete(ship.url("/E")).expect(204);
        suite.redis().command("DEL", "shardwire:{bus}:v1:meta");

        Await.until(
                "a publish to pass",
                () -> direct.post("/v1/messages", ship.message("/B", "n", "after"))
                                .status()
                        == 202);
        assertThat(texts(ship.feed("/B", "").path("messages"), "data")).contains("after");
    }

    @Test
    void clientThatSubscribedFromNowMissesNothingWhileAway() {
        Ship ship = Ship.with(direct, "/B");
        try (FaultyProxy link = FaultyProxy.to(suite.bus(0).port());
                BusClient client = BusClient.to(URI.create(link.url())).start()) {
            Counting.Listener listener = new Counting.Listener();
            client.subscribe(ship.path("/B"), "count", " Now", listener)
                    .ready()
                    .orTimeout(20, SECONDS)
                    .join();
            link.refuse();
            ship.publish("/B", "count", 0);
            link.heal();
            listener.awaitExactly(1);
        }
    }

    @Test
    void logTrimmedPastACursorOrAWholeRouterIsAGap() {
        Ship ship = Ship.with(direct, "/B");
        try (TestSocket socket = proxied.socket("/v1/ws")) {
            String cursor = ship.subscribe(socket, "/B", "n");
            proxy.refuse();
            ship.publish("/B", "n", "trimmed");
            IntStream.range(0, 5).forEach(n -> ship.publish("/B", "bulk", "x".repeat(900_000)));
            Await.until(
                    "the trim",
                    () -> ship.feed("/B", "&pattern=n&after=" + cursor)
                            .path("missed")
                            .asBoolean());
            assertThat(ship.feed("/B", "&pattern=n").path("missed").asBoolean()).isFalse();

            proxy.heal();
            awaitServing();
            ship.publish("/B", "n", "kept");
            assertThat(next(socket, 2)).containsExactly("gap", "kept");
        }
    }

    @Test
    void publishesWhoseRepliesFromRedisAreLostTakeEffectOnceAndInOrder() {
        Ship ship = Ship.with(direct, "/B");
        try (BusClient client = BusClient.to(URI.create(suite.bus(1).url())).start();
                BusClient watcher = BusClient.to(URI.create(suite.bus(0).url())).start()) {
            Counting.Listener listener = Counting.listen(watcher, ship.path("/B"));
            Counting counting = new Counting(client, ship.path("/B"));
            counting.awaitProgress();
            proxy.loseReplyTo("MOVED").orTimeout(20, SECONDS).join();
            counting.awaitProgress();
            listener.awaitExactly(counting.finish());
        }
    }

    @Test
    void fullRedisRefusesPublishesButLetsBusesBeDeleted() {
        Ship ship = Ship.with(direct, "/B");
        suite.redis().fill();
        try {
            direct.post("/v1/messages", ship.message("/B", "n", 1)).expect(503);
            direct.delete(ship.url("/B")).expect(204);
        } finally {
            suite.redis().makeRoom();
        }
    }
}
