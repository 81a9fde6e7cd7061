package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.plus;
import static dev.shardwire.system.bus.Ship.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import dev.shardwire.wire.json.RawJson;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Scopes, the {@code buses} claim and the caps, on a router in token mode. */
class BusAccessIT {
    private static final String ALL = "bus:admin bus:publish bus:subscribe";
    private static Suite suite;
    private static Http admin;

    @BeforeAll
    static void start() {
        suite = Suite.of(0, 1, 0)
                .tokenMode()
                .set(Map.of(
                        "shardwire.bus.max-buses", 50,
                        "shardwire.bus.max-subscriptions", 5,
                        "shardwire.bus.max-keys", 5,
                        "shardwire.bus.max-in-transit-size", "10KB",
                        "shardwire.bus.max-trace-size", "1KB"))
                .start();
        admin = as("admin", ALL, Map.of());
    }

    @AfterAll
    static void stop() {
        suite.close();
    }

    private static Http as(String subject, String scopes, Map<String, ?> claims) {
        return suite.bus(0).http().token(suite.tokens().mint(subject, scopes, claims));
    }

    @Test
    void aMessageHasItsPublishersSubjectAndNoOther() {
        Ship ship = Ship.with(admin, "");
        Map<String, Object> message = plus(ship.message("", "a", 1), "retain", 2);
        as("Éowyn", "bus:publish", Map.of()).post("/v1/messages", message).expect(202);
        admin.post("/v1/messages", plus(message, "subject", "Éowyn")).expect(400);
        ship.publish(message);

        JsonNode retained = admin.get("/v1/retained?bus=" + ship.path("")).json();
        assertThat(Ship.texts(ship.feed("", "").path("messages"), "subject"))
                .containsExactly("Éowyn", "admin")
                .isEqualTo(Ship.texts(retained.path("messages"), "subject"));
    }

    @Test
    void aMemberEndsWhenItsBusLeavesItsClaimAndItsJobsGoBack() {
        Ship ship = Ship.with(admin, "/B");
        String bus = ship.id("/B");
        Http narrowed = as("crew", "bus:subscribe", Map.of("buses", List.of(ship.path("/B"))));
        try (TestSocket member = narrowed.socket("/v1/ws")) {
            member.ok(Jobs.member(bus));
            ship.publish("", "job.a", 1);
            assertThat(member.await("message").path("subject").asString()).isEqualTo("admin");

            admin.patch(ship.url("/B"), Map.of("name", "C")).expect(200);

            assertThat(member.await("error").path("code").asString()).isEqualTo("forbidden");
        }
        assertThat(narrowed.get("/v1/queues").expect(200).json().path("queues")).isEmpty();
        narrowed.get("/v1/queues?bus=" + bus).expect(403);
        Await.until(
                "the job to go back", () -> Jobs.shown(admin, bus).path("held").asInt() == 0);
        assertThat(Jobs.shown(admin, bus).path("depth").asInt()).isEqualTo(1);
        admin.delete(ship.url("") + "?recursive=true").expect(204);
    }

    @Test
    void eachScopeOpensOnlyItsOwnCalls() {
        Ship ship = Ship.with(admin, "/B");
        Http reader = as("reader", "bus:subscribe", Map.of());
        Http writer = as("writer", "bus:publish", Map.of());
        Map<String, Object> publish = plus(ship.message("/B", "a", 1), "type", "publish");

        reader.post("/v1/messages", ship.message("/B", "a", 1)).expect(403);
        writer.get(ship.feedUrl("/B", "")).expect(403);
        writer.delete(ship.url("/B")).expect(403);
        try (TestSocket reading = reader.socket("/v1/ws");
                TestSocket writing = writer.socket("/v1/ws");
                TestSocket gateway = as("gateway", "service", Map.of()).socket("/v1/ws")) {
            assertThat(reading.request(publish).path("code").asString()).isEqualTo("forbidden");
            assertThat(writing.request(ship.subscription("/B", "a"))
                            .path("code")
                            .asString())
                    .isEqualTo("forbidden");
            gateway.ok(Map.of("type", "subscribe", "sub", "all topics", "bus", ship.path("/B")));
            assertThat(gateway.ok(publish).path("id"))
                    .isEqualTo(gateway.await("message").path("id"));
        }
    }

    @Test
    void busesClaimNarrowsEveryCallToItsSubtrees() {
        Ship ship = Ship.with(admin, "/B/C", "/BC");
        Http crew = as("crew", ALL, Map.of("buses", List.of(ship.path("/B"))));
        String outside = ship.publish("/BC", "a", 1);

        for (String bus : List.of(ship.path(""), ship.path("/BC"), ship.id("/BC"), "/no/such/bus")) {
            crew.post("/v1/messages", Map.of("bus", bus, "topic", "a", "data", 1))
                    .expect(403);
            crew.get("/v1/messages?bus=" + bus).expect(403);
            int within = bus.equals(ship.path("")) ? 200 : 403;
            crew.get("/v1/routes?from=" + ship.path("/B") + "&within=" + bus).expect(within);
            crew.get("/v1/routes?from=" + bus).expect(403);
            crew.delete("/v1/buses/" + Http.escape(bus)).expect(403);
            crew.post("/v1/attach", Map.of("a", ship.path("/B"), "b", bus)).expect(403);
        }
        crew.post("/v1/buses", Map.of("path", ship.path("/D"))).expect(403);
        crew.post("/v1/detach", Map.of("bus", ship.path("/B/C"))).expect(403);
        crew.patch(ship.url("/B"), Map.of("name", "Z")).expect(403);
        crew.get("/v1/messages/" + outside).expect(403);

        List<String> mine = List.of(ship.path("/B"), ship.path("/B/C"));
        assertThat(texts(crew.get("/v1/buses").json().path("buses"), "path")).isEqualTo(mine);
        JsonNode limited = crew.get("/v1/buses?limit=1").json();
        assertThat(texts(limited.path("buses"), "path")).containsExactly(ship.path("/B"));
        assertThat(limited.path("total").asInt()).isEqualTo(2);
        String id = crew.post("/v1/messages", ship.message("/B", "a", 1))
                .expect(202)
                .json()
                .path("id")
                .asString();
        assertThat(texts(crew.get("/v1/messages/" + id).json().path("reached"), "bus"))
                .isEqualTo(mine);
        try (TestSocket socket = crew.socket("/v1/ws")) {
            assertThat(socket.request(ship.subscription("/BC", ">"))
                            .path("code")
                            .asString())
                    .isEqualTo("forbidden");
            ship.subscribe(socket, "/B/C", ">");
            admin.post("/v1/detach", Map.of("bus", ship.path("/B/C"))).expect(200);
            assertThat(socket.next().path("code").asString()).isEqualTo("forbidden");
        }
    }

    @Test
    void keysBelongToTheirSubjectAndAreCapped() {
        Ship ship = Ship.with(admin, "/B");
        Function<Integer, Map<String, Object>> keyed = n -> plus(ship.message("/B", "a", n), "key", "k" + n);
        String first = ship.publish(keyed.apply(1));
        Reply others =
                as("other", ALL, Map.of()).post("/v1/messages", keyed.apply(1)).expect(202);
        assertThat(others.json().path("id").asString()).isNotEqualTo(first);

        IntStream.rangeClosed(2, 4).forEach(n -> ship.publish(keyed.apply(n)));
        assertThat(admin.post("/v1/messages", keyed.apply(5)).expect(429).body())
                .contains("max-keys");
        assertThat(ship.publish(keyed.apply(1))).isEqualTo(first);
        try (TestSocket socket = admin.socket("/v1/ws")) {
            socket.ok(Map.of("type", "producer", "id", "has a budget of its own"));
        }
    }

    @Test
    void clientWaitsForRoomToResumeASubscription() {
        Ship ship = Ship.with(admin, "/B");
        Service router = suite.bus(0);
        String token = suite.tokens().mint("reader", ALL, Map.of());
        try (FaultyProxy link = FaultyProxy.to(router.port());
                BusClient client =
                        BusClient.to(URI.create(link.url())).token(() -> token).start();
                TestSocket others = admin.socket("/v1/ws")) {
            Counting.Listener listener = Counting.listen(client, ship.path("/B"));
            link.refuse();
            Await.until("the subscription to go", () -> router.metric("shardwire_bus_subscriptions") == 0);
            IntStream.range(0, 5).forEach(n -> others.ok(plus(ship.subscription("/B", "a"), "sub", n)));
            link.heal();
            // A socket's requests take effect in order, so the subscription has been refused by the time of this
            // answer.
            client.publish(ship.path("/B"), "count", RawJson.of(0)).join();
            IntStream.range(0, 5).forEach(n -> others.ok(Map.of("type", "unsubscribe", "sub", n)));

            listener.awaitExactly(1);
        }
        Await.until("the subscription to go", () -> router.metric("shardwire_bus_subscriptions") == 0);
    }

    @Test
    void whateverGrowsIsCapped() {
        Ship ship = Ship.with(admin, "/B");
        assertThat(admin.post("/v1/buses", Map.of("path", "/x".repeat(51)))
                        .expect(429)
                        .body())
                .contains("max-buses");
        Map<String, Object> bulky = plus(ship.simulated("/B", 1), "data", "x".repeat(11_000));
        assertThat(admin.post("/v1/messages", bulky).expect(429).body()).contains("max-in-transit-size");

        List<String> ids = IntStream.range(0, 5)
                .mapToObj(n -> ship.publish(ship.simulated("/B", 1)))
                .toList();
        ship.landed(ids.get(4));
        admin.get("/v1/messages/" + ids.get(0)).expect(404);

        try (TestSocket socket = admin.socket("/v1/ws")) {
            IntStream.range(0, 5).forEach(n -> socket.ok(plus(ship.subscription("/B", "a"), "sub", n)));
            assertThat(socket.request(ship.subscription("/B", "a")).path("code").asString())
                    .isEqualTo("too-many");
            IntStream.range(0, 5).forEach(n -> socket.ok(Map.of("type", "unsubscribe", "sub", n)));
        }
    }
}
