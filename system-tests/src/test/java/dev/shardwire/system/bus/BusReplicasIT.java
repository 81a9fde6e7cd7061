package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.plus;
import static dev.shardwire.system.bus.Ship.texts;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.Publication;
import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import dev.shardwire.wire.json.RawJson;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Two healthy routers act as one. */
@SharedSuite(Setup.LOCAL_MODE)
class BusReplicasIT {
    private final Suite suite;
    private final Http one;
    private final Http two;

    BusReplicasIT(Suite suite) {
        this.suite = suite;
        one = suite.bus(0).http();
        two = suite.bus(1).http();
    }

    @Test
    void ofOppositeAttachesRacingOnTwoReplicasOneWins() {
        for (int round = 0; round < 30; round++) {
            Ship here = Ship.with(one, "");
            Ship there = Ship.with(two, "");
            String x = here.id("");
            String y = there.id("");
            var first = one.sendAsync("POST", "/v1/attach", Map.of("parent", x, "child", y));
            var second = two.sendAsync("POST", "/v1/attach", Map.of("parent", y, "child", x));

            List<Reply> replies = List.of(first.join(), second.join());
            assertThat(replies).extracting(Reply::status).containsExactlyInAnyOrder(200, 409);
            assertThat(replies).extracting(Reply::code).contains("already-attached");
            String tree = "/v1/buses?under=" + (first.join().status() == 200 ? here : there).path("");
            JsonNode listed = one.get(tree).expect(200).json();
            assertThat(texts(listed.path("buses"), "id")).containsExactlyInAnyOrder(x, y);
            assertThat(two.get(tree).json()).isEqualTo(listed);
        }
    }

    @Test
    @Tag("slow")
    void publishRightAfterASubscribeElsewhereIsNeverLost() {
        Ship ship = Ship.with(one, "/B", "/E");
        try (TestSocket subscriber = one.socket("/v1/ws");
                TestSocket publisher = two.socket("/v1/ws")) {
            for (int n = 0; n < 1000; n++) {
                // The unsubscribe of the same pattern is not waited for, and neither are the sockets that close.
                subscriber.send(Map.of("type", "unsubscribe", "sub", n - 1));
                if (n % 10 == 0) {
                    one.socket("/v1/ws").send(ship.subscription("/B", "n")).abort();
                }
                subscriber.ok(plus(ship.subscription("/B", "n"), "sub", n));
                publisher.send(plus(ship.message("/E", "n", n), "type", "publish"));

                JsonNode message = subscriber.await("message");
                assertThat(List.of(
                                message.path("sub").asInt(),
                                message.path("data").asInt()))
                        .containsExactly(n, n);
            }
        }
        Await.until("closed sockets to leave nothing", () -> suite.bus(0).metric("shardwire_bus_subscriptions") == 0);
    }

    @Test
    void topologyChangeHoldsForTheNextPublishElsewhere() {
        Ship ship = Ship.with(one, "/0");
        String id = ship.id("/0");
        for (int n = 1; n <= 50; n++) {
            one.patch("/v1/buses/" + id, Map.of("name", n)).expect(200);
            two.post("/v1/messages", ship.message("/" + (n - 1), "n", n)).expect(404);
            one.post("/v1/buses", Map.of("path", ship.path("/" + n + "/new" + n)))
                    .expect(201);
            two.post("/v1/messages", ship.message("/" + n + "/new" + n, "n", n)).expect(202);
        }
        assertThat(ship.feed("", "").path("messages")).hasSize(50);
    }

    /**
     * Left takes 1200 ms for the first message, the root 600 and Far 300. The second, of half the size and from the other
     * replica, waits on Left until 1200, leaves it at 1800, just as the root is free, and leaves that at 2100.
     */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Tag("slow")
    void timingsAreThoseWorkedOutByHand(boolean subscribed) {
        Ship ship = Ship.with(one, "/Left", "/Far", "/Free")
                .bandwidth("/Left", 1000)
                .bandwidth("", 2000)
                .bandwidth("/Far", 4000);
        try (TestSocket listener = two.socket("/v1/ws");
                TestSocket here = one.socket("/v1/ws");
                TestSocket there = two.socket("/v1/ws")) {
            if (subscribed) {
                ship.subscribe(listener, "/Far", ">");
            }
            String first = here.ok(plus(ship.simulated("/Left", 1200), "type", "publish"))
                    .path("id")
                    .asString();
            String second = there.ok(plus(ship.simulated("/Left", 600), "type", "publish"))
                    .path("id")
                    .asString();
            String alert = ship.publish("/Left", "alert", 1);

            if (subscribed) {
                assertThat(texts(listener.await("message", 3), "id")).containsExactly(alert, first, second);
            }
            Instant start = Instant.parse(ship.landed(first).path("publishedAt").asString());
            assertThat(millisSince(start, ship.landed(first))).containsExactly(1200L, 1800L, 1800L, 2100L);
            assertThat(millisSince(start, ship.landed(second))).containsExactly(1800L, 2100L, 2100L, 2250L);
            assertThat(Duration.between(start, Instant.now())).isGreaterThan(Duration.ofMillis(2200));
        }
    }

    @Test
    void busesReshapedUnderAMessageSeeItAtMostOnceAndLostBranchesAreAnnounced() {
        Ship ship = Ship.with(one, "/B/C", "/B/D", "/E/F", "/E/G", "/H").bandwidth("/E/G", 1000);
        List<String> buses = List.of("", "/B", "/B/C", "/B/D", "/E", "/E/F", "/E/G", "/H");
        try (TestSocket socket = two.socket("/v1/ws");
                TestSocket sender = one.socket("/v1/ws")) {
            buses.forEach(bus -> ship.subscribe(socket, bus, "telemetry"));
            ship.subscribe(sender, "/E/G", "bus.dropped");
            String id = ship.publish(ship.simulated("/E/G", 2000));

            // D moves to where the message has yet to go, E is renamed, and H goes.
            two.post("/v1/detach", Map.of("bus", ship.path("/B/D"))).expect(200);
            one.post("/v1/attach", Map.of("parent", ship.path("/E/F"), "child", "/D"))
                    .expect(200);
            two.patch(ship.url("/E"), Map.of("name", "Z")).expect(200);
            one.delete(ship.url("/H")).expect(204);

            List<JsonNode> notices = sender.await("message", 2).stream()
                    .map(notice -> notice.path("data"))
                    .toList();
            assertThat(texts(notices, "bus")).containsExactlyInAnyOrder(ship.path("/B/D"), ship.path("/H"));
            assertThat(texts(notices, "id")).containsOnly(id);
            assertThat(texts(ship.landed(id).path("dropped"), "reason")).containsExactly("link-gone", "link-gone");
            socket.ok(ship.subscription("/Z", "nothing"));
            assertThat(texts(
                            socket.drain().stream()
                                    .filter(frame -> frame.has("data"))
                                    .toList(),
                            "sub"))
                    .containsExactlyInAnyOrder("on", "on/B", "on/B/C", "on/E", "on/E/F", "on/E/G");
        }
    }

    @Test
    void allSubscribersSeeOneOrderWhileBothReplicasPublishRealAndSimulatedData() throws Exception {
        Ship ship = Ship.with(one, "/B", "/E").bandwidth("", 1e6);
        List<List<String>> seen = List.of(new CopyOnWriteArrayList<>(), new CopyOnWriteArrayList<>());
        try (BusClient left = BusClient.to(URI.create(suite.bus(0).url())).start();
                BusClient right = BusClient.to(URI.create(suite.bus(1).url())).start()) {
            left.subscribe(ship.path("/B"), ">", message -> seen.get(0).add(message.id()))
                    .ready()
                    .get(20, SECONDS);
            right.subscribe(ship.path("/B"), ">", message -> seen.get(1).add(message.id()))
                    .ready()
                    .get(20, SECONDS);
            List<CompletableFuture<String>> ids = new ArrayList<>();
            for (int n = 0; n < 2000; n++) {
                Publication publication =
                        Publication.of(ship.path("/E"), "n", RawJson.of(n)).withSize(n % 3 * 100);
                ids.add((n % 2 == 0 ? left : right).publish(publication));
            }

            Await.until("all to arrive", () -> seen.stream().allMatch(list -> list.size() >= 2000));
            assertThat(seen.get(0)).hasSize(2000).isEqualTo(seen.get(1));
            assertThat(Set.copyOf(seen.get(0)))
                    .isEqualTo(ids.stream().map(CompletableFuture::join).collect(Collectors.toSet()));
        }
    }

    private static List<Long> millisSince(Instant start, JsonNode trace) {
        return texts(trace.path("reached"), "at").stream()
                .map(at -> Duration.between(start, Instant.parse(at)).toMillis())
                .toList();
    }
}
