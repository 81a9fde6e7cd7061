package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.texts;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.testkit.TestSocket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Worlds over several partitions, on two routers. */
class BusWorldsIT {
    private static final int PARTITIONS = 4;
    private static final String FIRST_PARTITIONS_CLAIMS = "shardwire:{bus}:v1:root-claims";

    private static final TestRedis redis = TestRedis.start();
    private static final Service first = router(redis, PARTITIONS);
    private static final Service second = router(redis, PARTITIONS);
    private static final Http one = first.http();
    private static final Http two = second.http();

    /** The world {@code w<n>} has the root {@code /r<n>}, and lies in partition n. */
    @BeforeAll
    static void start() {
        Service.startAll(List.of(first, second));
        for (int n = 0; n < PARTITIONS; n++) {
            create(n % 2 == 0 ? one : two, "/r" + n + "/deck", "w" + n).expect(201);
            // This also brings both routers up to date, before either chooses the next partition.
            two.get("/v1/worlds/w" + n).expect(200);
            assertThat(one.get("/v1/worlds/w" + n).json().path("partition").asInt())
                    .isEqualTo(n);
        }
    }

    @AfterAll
    static void stop() {
        first.close();
        second.close();
        redis.close();
    }

    @Test
    void aWorldLastsFromItsFirstBusToItsLast() {
        assertThat(create(one, "/arena/red", "Match e\u0301")
                        .expect(201)
                        .json()
                        .path("world")
                        .asString())
                .isEqualTo("Match é");
        String url = "/v1/worlds/" + Http.escape("Match é");
        assertThat(two.get(url).json().path("buses").asInt()).isEqualTo(2);
        assertThat(texts(two.get("/v1/worlds").json().path("worlds"), "name"))
                .contains("Match é", "w3")
                .isSorted();

        JsonNode detached =
                two.post("/v1/detach", Map.of("bus", "/arena/red")).expect(200).json();
        assertThat(detached.path("world").asString()).isEqualTo("Match é");
        one.delete("/v1/buses/arena").expect(204);
        one.delete("/v1/buses/" + detached.path("id").asString()).expect(204);
        two.get(url).expect(404);
    }

    @Test
    void aScenarioWithManyRootsIsPutWholeOrNotAtAll() {
        List<Map<String, String>> buses = IntStream.range(0, 20)
                .mapToObj(n -> Map.of("path", "/fleet" + n + "/deck"))
                .collect(Collectors.toList());
        buses.add(Map.of("path", "/r2/mast"));
        assertThat(one.put("/v1/worlds/fleet/topology", Map.of("buses", buses))
                        .expect(409)
                        .code())
                .isEqualTo("different-worlds");
        two.get("/v1/worlds/fleet").expect(404);

        one.put("/v1/worlds/fleet/topology", Map.of("buses", buses.subList(0, 20)))
                .expect(200);

        assertThat(two.patch("/v1/worlds/fleet", Map.of("speed", 0))
                        .json()
                        .path("buses")
                        .asInt())
                .isEqualTo(40);
        IntStream.range(0, 20)
                .forEach(n ->
                        one.delete("/v1/buses/fleet" + n + "?recursive=true").expect(204));
    }

    @Test
    void nothingSpansWorldsAndAllShareTheNamesOfRoots() {
        List<Reply> spanning = List.of(
                create(two, "/r1/new", "w2"),
                two.post("/v1/attach", Map.of("a", "/r1", "b", "/r2")),
                two.post("/v1/messages", List.of(message("/r1", 1), message("/r2", 2))),
                two.post("/v1/messages", Ship.plus(message("/r1", 1), "within", "/r2")),
                two.get("/v1/routes?from=/r1&within=/r2"));
        assertThat(spanning).extracting(Reply::code).containsOnly("different-worlds");

        List<Reply> renaming = List.of(
                two.patch("/v1/buses/r1", Map.of("name", "r2")),
                two.post("/v1/detach", Map.of("bus", "/r3/deck", "name", "r0")));
        assertThat(renaming).extracting(Reply::code).containsOnly("name-taken");
        two.post("/v1/attach", Map.of("a", "/r1", "b", "/nowhere")).expect(404);
    }

    @Test
    void ofOneRootNameInTwoWorldsAtOnceOneWins() {
        for (int round = 0; round < 40; round++) {
            String root = "/raced" + round;
            var here = one.sendAsync("POST", "/v1/buses", Map.of("path", root, "world", "w1"));
            var there = two.sendAsync("POST", "/v1/buses", Map.of("path", root, "world", "w2"));

            assertThat(List.of(here.join(), there.join()))
                    .extracting(Reply::status)
                    .containsExactlyInAnyOrder(201, 409);
            assertThat(texts(two.get("/v1/buses").json().path("buses"), "path")).containsOnlyOnce(root);
        }
    }

    @Test
    void rootsOfOneNewWorldAtOnceEndUpTogether() {
        for (int round = 0; round < 20; round++) {
            String world = "together" + round;
            // Each router is busy with another new world too, so they choose different partitions.
            List<CompletableFuture<Reply>> replies = List.of(
                    one.sendAsync("POST", "/v1/buses", Map.of("path", "/beside" + round, "world", "beside" + round)),
                    one.sendAsync("POST", "/v1/buses", Map.of("path", "/left" + round, "world", world)),
                    two.sendAsync("POST", "/v1/buses", Map.of("path", "/right" + round, "world", world)));
            replies.forEach(reply -> reply.join().expect(201));

            two.post("/v1/attach", Map.of("a", "/left" + round, "b", "/right" + round))
                    .expect(200);
        }
    }

    @Test
    void aRouterThatDiesHalfwayKeepsNoNameForGood() {
        try (FaultyProxy proxy = FaultyProxy.to(redis.port());
                Service dying = router(redis, PARTITIONS).redis(proxy).start()) {
            CompletableFuture<?> claimed = proxy.loseReplyTo("halfway/w0/");
            dying.http().sendAsync("POST", "/v1/buses", Map.of("path", "/halfway", "world", "w0"));
            claimed.orTimeout(20, SECONDS).join();
            dying.kill();
        }
        assertThat(redis.list("ZRANGE", FIRST_PARTITIONS_CLAIMS, 0, -1))
                .anyMatch(claim -> claim.startsWith("halfway/"));

        Await.until("the claim to run out", () -> create(two, "/halfway", "w3").status() == 201);
    }

    @Test
    void publishesFollowARootToAnotherWorldAtOnceAndInOrder() {
        try (TestSocket publisher = two.socket("/v1/ws")) {
            for (int round = 0; round < 12; round++) {
                create(one, "/mover", "w" + round % PARTITIONS).expect(201);
                for (int n = 0; n < 100; n++) {
                    publisher.send(Ship.plus(publish("/mover", n), "ref", n));
                }
                publisher.await("ok", 100);

                assertThat(texts(one.get("/v1/messages?bus=/mover").json().path("messages"), "data"))
                        .isEqualTo(numbers(100));
                one.delete("/v1/buses/mover").expect(204);
            }
            assertThat(publisher.request(publish("/mover", 0)).path("code").asString())
                    .isEqualTo("not-found");
        }
    }

    @Test
    void oneSocketCarriesEveryWorldInItsOwnOrder() {
        try (TestSocket reader = one.socket("/v1/ws");
                TestSocket publisher = two.socket("/v1/ws")) {
            for (int n = 0; n < PARTITIONS; n++) {
                reader.ok(Map.of("type", "subscribe", "sub", "s" + n, "bus", "/r" + n));
            }
            assertThat(reader.request(Map.of("type", "subscribe", "sub", "s0", "bus", "/r1"))
                            .path("code")
                            .asString())
                    .isEqualTo("sub-taken");
            for (int n = 0; n < 500 * PARTITIONS; n++) {
                publisher.send(publish("/r" + n % PARTITIONS, n / PARTITIONS));
            }

            Map<String, List<JsonNode>> bySub = reader.await("message", 500 * PARTITIONS).stream()
                    .collect(
                            Collectors.groupingBy(message -> message.path("sub").asString()));
            assertThat(bySub).hasSize(PARTITIONS).allSatisfy((sub, messages) -> {
                assertThat(texts(messages, "data")).isEqualTo(numbers(500));
                two.get("/v1/messages/" + messages.get(0).path("id").asString()).expect(200);
            });
        }
    }

    @Test
    void aProducersRepeatIsKnownWhereverItsBusHasGone() {
        create(one, "/repeated", "w1").expect(201);
        Map<String, Object> producer = Map.of("type", "producer", "id", "worlds");
        JsonNode answer;
        try (TestSocket before = one.socket("/v1/ws")) {
            assertThat(before.ok(producer).path("partitions").asInt()).isEqualTo(PARTITIONS);
            answer = before.ok(Ship.plus(publish("/repeated", 1), "seq", 1));
            before.ok(Ship.plus(publish("/r2/deck", 2), "seq", 2));
        }
        one.delete("/v1/buses/repeated").expect(204);
        create(one, "/repeated", "w3").expect(201);

        try (TestSocket after = two.socket("/v1/ws")) {
            after.ok(producer);
            JsonNode repeat = after.ok(Ship.plus(publish("/repeated", 1), "seq", 1));
            assertThat(repeat.path("id")).isEqualTo((Object) answer.path("id"));
            assertThat(repeat.path("partition").asInt()).isEqualTo(1);
            for (Object wrong : List.of(Map.of("4", 1), Map.of("x", 1), Map.of("0", "soon"), 7)) {
                JsonNode refused = after.request(Ship.plus(publish("/r0", 3), "settledIn", wrong));
                assertThat(refused.path("detail").asString()).contains("settledIn");
            }
        }
        assertThat(two.get("/v1/messages?bus=/repeated").json().path("messages"))
                .isEmpty();
    }

    @Test
    void raisingTheNumberLosesNothingAndARouterWithoutReadersAppliesNoMessage() {
        try (TestRedis own = TestRedis.start();
                Service before = router(own, 1).start();
                Service after = router(own, 3)) {
            create(before.http(), "/old", "old").expect(201);
            String cursor = before.http()
                    .get("/v1/messages?bus=/old")
                    .json()
                    .path("cursor")
                    .asString();
            before.http().post("/v1/messages", message("/old", 0)).expect(202);

            after.start();
            before.http().post("/v1/messages", message("/old", -1)).expect(503);
            assertThat(create(after.http(), "/old", "new").code()).isEqualTo("different-worlds");
            create(after.http(), "/new", "new").expect(201);
            assertThat(texts(after.http().get("/v1/worlds").json().path("worlds"), "partition"))
                    .containsExactly("1", "0");

            before.set("shardwire.redis.partitions", 3).restart();
            for (int n = 1; n < 50; n++) {
                after.http().post("/v1/messages", message("/old", n)).expect(202);
            }
            before.http().get("/v1/buses").expect(200);
            assertThat(before.metric("shardwire_deliveries_seconds_count")).isZero();

            JsonNode page =
                    before.http().get("/v1/messages?bus=/old&after=" + cursor).json();
            assertThat(texts(page.path("messages"), "data")).isEqualTo(numbers(50));
            assertThat(page.path("missed").asBoolean()).isFalse();
        }
    }

    @Test
    void aTokenHasOneShareInAllPartitionsAndMayNameItsAncestors() {
        try (Suite suite = Suite.of(0, 2, 0)
                .tokenMode()
                .set(Map.of("shardwire.redis.partitions", 2, "shardwire.bus.max-retained-size", "100KB"))
                .start()) {
            Http admin = suite.bus(0).http().token(suite.tokens().mint("admin", "bus:admin", Map.of()));
            Map<String, ?> claims = Map.of("buses", List.of("/a/guild", "/b/guild"));
            Http player = suite.bus(1).http().token(suite.tokens().mint("player", "bus:publish", claims));
            create(admin, "/a/guild", "a").expect(201);
            create(admin, "/b/guild", "b").expect(201);
            player.post("/v1/messages", Ship.plus(message("/b/guild", 0), "within", "/b"))
                    .expect(202);

            Function<String, Reply> retain = bus -> player.post(
                    "/v1/messages", Map.of("bus", bus, "topic", "t", "data", "x".repeat(9000), "retain", 1000));
            Await.until(
                    "the share to be used up", () -> retain.apply("/a/guild").status() == 429);
            Await.until(
                    "the other partition to know", () -> suite.bus(1).metric("shardwire_bus_retained_bytes") > 45_000);
            retain.apply("/b/guild").expect(429);
        }
    }

    private static Service router(TestRedis on, int partitions) {
        return Service.of(Jar.BUS).redis(on).set("shardwire.redis.partitions", partitions);
    }

    private static Reply create(Http router, String path, String world) {
        return router.post("/v1/buses", Map.of("path", path, "world", world));
    }

    private static Map<String, Object> message(String bus, int number) {
        return Map.of("bus", bus, "topic", "t", "data", number);
    }

    private static Map<String, Object> publish(String bus, int number) {
        return Ship.plus(message(bus, number), "type", "publish");
    }

    private static List<String> numbers(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toList();
    }
}
