package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.plus;
import static dev.shardwire.system.bus.Ship.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.EventStream;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.TestJson;
import dev.shardwire.testkit.TestSocket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Subscriptions and feeds: where they start, what they follow and when they end. */
abstract class ReadingScenarios {
    private final Service router;
    private final Http http;

    ReadingScenarios(Service router) {
        this.router = router;
        http = router.http();
    }

    @Test
    void subscriptionFollowsItsBusAndEndsWithIt() {
        Ship ship = Ship.sevenBuses(http);
        String shuttle = ship.id("/E");
        String newRoot = ship.path("-shuttle");
        try (TestSocket socket = http.socket("/v1/ws")) {
            ship.subscribe(socket, "/E/G", ">");
            http.post("/v1/detach", Map.of("bus", shuttle, "name", newRoot.substring(1)))
                    .expect(200);
            JsonNode detached = socket.await("message");
            assertThat(detached.path("topic").asString()).isEqualTo("bus.detached");
            assertThat(detached.path("bus").asString()).isEqualTo(newRoot + "/G");
            assertThat(detached.path("data"))
                    .isEqualTo(TestJson.parse(
                            TestJson.text(Map.of("id", shuttle, "oldPath", ship.path("/E"), "newPath", newRoot))));
            assertThat(texts(ship.feed("/B", "").path("messages"), "topic")).containsExactly("bus.detached");

            ship.publish("/B", "unheard", 1);
            JsonNode attached = http.post("/v1/attach", Map.of("a", shuttle, "b", ship.path("/B/C")))
                    .expect(200)
                    .json();
            assertThat(attached.at("/child/path").asString()).isEqualTo(ship.path("/B/C") + newRoot);
            assertThat(socket.await("message").path("topic").asString()).isEqualTo("bus.attached");

            assertThat(http.delete(ship.url("/B")).expect(409).code()).isEqualTo("has-children");
            http.delete(ship.url("/B") + "?recursive=true").expect(204);
            JsonNode gone = socket.await("error");
            assertThat(List.of(gone.path("code").asString(), gone.path("sub").asString()))
                    .containsExactly("bus-gone", "on/E/G");
            assertThat(http.get("/v1/buses?under=" + ship.path("")).json().path("buses"))
                    .hasSize(1);
        }
    }

    @Test
    void requestsInOneArrayTakeEffectInOrder() {
        Ship ship = Ship.with(http, "/B");
        Function<Integer, Object> publish = n -> plus(ship.message("/B", "n", n), "type", "publish");
        try (TestSocket socket = http.socket("/v1/ws?batch=true")) {
            Object unsubscribe = Map.of("type", "unsubscribe", "sub", "on/B");
            Object subscribe = ship.subscription("/B", "n");
            socket.send(List.of(
                    publish.apply(1),
                    subscribe,
                    publish.apply(2),
                    unsubscribe,
                    publish.apply(3),
                    subscribe,
                    publish.apply(4)));

            assertThat(texts(socket.await("message", 2), "data")).containsExactly("2", "4");
            assertThat(socket.request(subscribe).path("code").asString()).isEqualTo("sub-taken");
        }
    }

    @Test
    void returningSubscriberGetsWhatItMissedOrAGapIfItsBusMoved() {
        Ship ship = Ship.with(http, "/B", "/E");
        String cursor = ship.feed("/B", "&after=now").path("cursor").asString();
        ship.publish("/E", "n", 1);
        ship.publish("/E", "other", 0);
        http.patch(ship.url("/E"), Map.of("name", "F")).expect(200);
        ship.publish("/F", "n", 2);

        try (TestSocket socket = http.socket("/v1/ws")) {
            socket.ok(plus(ship.subscription("/B", "n"), "after", cursor));
            assertThat(texts(socket.await("message", 2), "data")).containsExactly("1", "2");
            socket.ok(plus(ship.subscription("/F", "n"), "after", cursor));
            Supplier<JsonNode> next =
                    () -> socket.await(frame -> frame.path("sub").asString().equals("on/F"));
            assertThat(next.get().path("type").asString()).isEqualTo("gap");
            assertThat(next.get().path("data").asInt()).isEqualTo(2);
            assertThat(texts(socket.drain(), "type")).doesNotContain("gap", "message");
        }
        assertThat(ship.feed("/F", "&after=" + cursor).path("missed").asBoolean())
                .isTrue();
    }

    @Test
    void quietSubscriptionIsSentFreshCursors() {
        Ship ship = Ship.with(http, "/B");
        try (TestSocket socket = http.socket("/v1/ws")) {
            ship.subscribe(socket, "/B", "rare");
            ship.publish("/B", "frequent", 1);

            assertThat(socket.await("cursor").path("cursor"))
                    .isEqualTo(ship.feed("/B", "").path("cursor"));
        }
    }

    @Test
    void feedPagesWaitsAndStreams() {
        Ship ship = Ship.with(http, "/B");
        http.post(
                        "/v1/messages",
                        IntStream.range(0, 3)
                                .mapToObj(n -> ship.message("", "n", n))
                                .toList())
                .expect(202);
        JsonNode first = ship.feed("/B", "&limit=2");
        JsonNode second =
                ship.feed("/B", "&limit=2&after=" + first.path("cursor").asString());
        assertThat(texts(first.path("messages"), "data")).containsExactly("0", "1");
        assertThat(texts(second.path("messages"), "data")).containsExactly("2");

        String after = "&after=" + second.path("cursor").asString();
        assertThat(ship.feed("/B", after + "&wait=0.05").path("messages")).isEmpty();
        CompletableFuture<Reply> poll = http.sendAsync("GET", ship.feedUrl("/B", after + "&wait=30"), null);
        Await.until("the poll to wait", () -> router.metric("shardwire_bus_subscriptions") == 1);
        ship.publish("", "n", 3);
        assertThat(texts(poll.join().json().path("messages"), "data")).containsExactly("3");

        try (EventStream events =
                http.header("Last-Event-ID", first.path("cursor").asString()).events(ship.feedUrl("/B", ""))) {
            assertThat(texts(events.next().json().path("messages"), "data")).containsExactly("2", "3");
            ship.publish("", "n", 4);
            assertThat(texts(events.next().json().path("messages"), "data")).containsExactly("4");
            http.delete(ship.url("/B")).expect(204);
            assertThat(events.next().json().path("code").asString()).isEqualTo("bus-gone");
        }
    }
}
