package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.plus;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.testkit.TestSocket;
import dev.shardwire.testkit.Tokens;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Calls and transient messages on routers with tokens and several partitions, which come and go in this order. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class BusRelayFaultsIT {
    @AutoClose
    private static final TestRedis redis = TestRedis.start();

    private static final Tokens tokens = Tokens.withRandomSecret();

    @AutoClose
    private static final Service first = router();

    @AutoClose
    private static final Service second = router();

    private static final Http one = first.http().token(tokens.admin());
    private static final Http two = second.http().token(tokens.admin());

    /** It lies in the second partition. */
    private static Ship ship;

    @BeforeAll
    static void start() {
        first.start();
        one.post("/v1/buses", Map.of("path", "/elsewhere", "world", "other")).expect(201);
        ship = Ship.with(one, "/B", "/E");
    }

    @Test
    @Order(1)
    void aLoneRouterNeedsNoRedisAndOneThatStartsKnowsItsResponders() {
        try (TestSocket shop = ship.serve(one, "/E", "t");
                TestSocket caller = one.socket("/v1/ws")) {
            ship.subscribe(shop, "/B", "pos");
            String published = publishesInRedis();
            assertReaches(caller, shop);
            assertThat(publishesInRedis()).isEqualTo(published);
            redis.pause();
            try {
                assertReaches(caller, shop);
            } finally {
                redis.resume();
            }

            second.start();
            try (TestSocket newcomer = two.socket("/v1/ws")) {
                assertReaches(newcomer, shop);
            }
        }
    }

    @Test
    @Order(2)
    void bothKeepToATokensScopesAndBusesAndNameItsSubject() {
        Map<String, ?> onlyB = Map.of("buses", List.of(ship.path("/B")));
        try (TestSocket shop = ship.serve(two, "/E", "t");
                TestSocket player = first.http()
                        .token(tokens.mint("kim", "bus:publish bus:subscribe", onlyB))
                        .socket("/v1/ws")) {
            ship.subscribe(shop, "/B", "pos");
            assertThat(player.send(ship.call("/E", "t", 1))
                            .awaitRef(1)
                            .path("status")
                            .asInt())
                    .isEqualTo(403);
            assertThat(player.request(ship.transientPublish("/E", "pos", 1))
                            .path("status")
                            .asInt())
                    .isEqualTo(403);
            assertThat(player.request(ship.serving("/E", "t")).path("status").asInt())
                    .isEqualTo(403);

            player.send(ship.call("/B", "t", 2)).ok(ship.transientPublish("/B", "pos", 2));
            assertThat(List.of(shop.await("request"), shop.await("message")))
                    .allMatch(frame -> frame.path("subject").asString().equals("kim")
                            && frame.path("data").asInt() == 2);

            String moved = one.post("/v1/buses", Map.of("path", ship.path("/B/C")))
                    .json()
                    .path("id")
                    .asString();
            player.ok(ship.serving("/B/C", "u"));
            two.post("/v1/detach", Map.of("bus", moved)).expect(200);
            assertThat(player.await(frame -> frame.has("sub")).path("code").asString())
                    .isEqualTo("forbidden");
        }
    }

    @Test
    @Order(3)
    void bothWorkOnAFullRedisAndAgainAfterItsRestart() {
        redis.fill();
        try (TestSocket shop = ship.serve(two, "/E", "t");
                TestSocket caller = one.socket("/v1/ws")) {
            ship.subscribe(shop, "/B", "pos");
            assertReaches(caller, shop);
            redis.makeRoom();

            for (Runnable fault :
                    List.<Runnable>of(() -> redis.command("CLIENT", "KILL", "TYPE", "pubsub"), redis::restart)) {
                caller.send(ship.call("/B", "t", 1));
                shop.await("request");
                fault.run();
                assertThat(caller.awaitRef(1).path("status").asInt()).isEqualTo(503);
                // Never no-responder, since the responder has been there all along.
                Await.until("the responder to be back", () -> {
                    int status = caller.send(plus(ship.call("/B", "t", 2), "timeoutMs", 100))
                            .awaitRef(2)
                            .path("status")
                            .asInt();
                    assertThat(status).isIn(503, 504);
                    return status == 504;
                });
                // Acknowledged once its router listens again.
                Await.until(
                        "a subscribe",
                        () -> !shop.request(ship.subscription("", "sync")).has("code"));
                shop.ok(Map.of("type", "unsubscribe", "sub", "on"));
                assertReaches(caller, shop);
            }
        }
    }

    @Test
    @Order(4)
    void aRouterThatWasFrozenHandsOutNoExpiredCall() {
        try (TestSocket shop = ship.serve(two, "/E", "t");
                TestSocket caller = one.socket("/v1/ws");
                TestSocket bank = ship.serve(one, "/B", "closed")) {
            ship.subscribe(shop, "/B", "pos");
            assertReaches(caller, shop);
            second.pause();
            try {
                caller.send(plus(ship.call("/B", "t", 1), "timeoutMs", 200)).send(ship.call("/B", "t", 2));
                assertThat(caller.awaitRef(1).path("status").asInt()).isEqualTo(504);
                assertThat(caller.awaitRef(2).path("status").asInt()).isEqualTo(503);

                // The first router has forgotten the second, which must hear of these all the same.
                bank.ok(Map.of("type", "unsubscribe", "sub", "on/B"));
                bank.ok(ship.serving("/B", "opened"));
                String published = publishesInRedis();
                Await.until("a beat for the router that still listens", () -> !published.equals(publishesInRedis()));
            } finally {
                second.resume();
            }
            // The second has not expired, and its caller was told that it may start.
            assertThat(shop.await("request").path("data").asInt()).isEqualTo(2);
            Await.until(
                    "the router to be known again",
                    () -> caller.send(plus(ship.call("/B", "t", 3), "timeoutMs", 100))
                                    .awaitRef(3)
                                    .path("status")
                                    .asInt()
                            == 504);
            assertReaches(caller, shop);
            shop.send(ship.call("/B", "opened", 4));
            Ship.echo(bank);
            assertThat(shop.awaitRef(4).path("data").asInt()).isEqualTo(4);
            assertThat(shop.send(ship.call("/B", "closed", 5))
                            .awaitRef(5)
                            .path("status")
                            .asInt())
                    .isEqualTo(404);
        }
    }

    @Test
    @Order(5)
    void aRouterThatWasFrozenStartsNoCallThatExpiredInItsSockets() {
        try (TestSocket shop = ship.serve(two, "/E", "stale");
                TestSocket caller = two.socket("/v1/ws");
                TestSocket bystander = one.socket("/v1/ws")) {
            long nowMs = nowMsOf(caller);
            second.pause();
            try {
                caller.send(plus(ship.call("/B", "stale", 1), "deadlineMs", nowMs + 1_000))
                        .send(plus(ship.call("/B", "stale", 2), "timeoutMs", 1_000))
                        .send(plus(ship.call("/B", "stale", 3), "deadlineMs", nowMs + 60_000));
                long expiredAtMs = nowMsOf(bystander) + 1_200;
                Await.until("the first two to expire", () -> nowMsOf(bystander) > expiredAtMs);
            } finally {
                second.resume();
            }
            assertThat(List.of(caller.awaitRef(1), caller.awaitRef(2)))
                    .allMatch(error -> error.path("status").asInt() == 504
                            && error.path("detail").asString().contains("has not started"));
            assertThat(Ship.echo(shop).path("data").asInt()).isEqualTo(3);
        }
    }

    @Test
    @Order(6)
    void aKilledRoutersCallsEndAndNewOnesGoToTheOthers() {
        try (TestSocket doomed = ship.serve(two, "/E", "t");
                TestSocket caller = one.socket("/v1/ws")) {
            caller.send(ship.call("/B", "t", -1));
            doomed.await("request");
            try (TestSocket survivor = ship.serve(one, "/E", "t")) {
                second.kill();
                assertThat(caller.awaitRef(-1).path("status").asInt()).isEqualTo(503);

                // With no call pending, it is the next one for the dead router that finds it gone.
                second.start();
                ship.serve(two, "/E", "t");
                second.kill();
                for (int n = 0; n < 10; n++) {
                    caller.send(ship.call("/B", "t", n));
                    assertThat(Ship.echo(survivor).path("data").asInt()).isEqualTo(n);
                    assertThat(caller.awaitRef(n).path("data").asInt()).isEqualTo(n);
                }
            }
        }
    }

    @Test
    @Order(7)
    void aRedisThatRefusesPubSubRefusesOnlyCalls() {
        redis.command("ACL", "SETUSER", "default", "resetchannels");
        try (TestSocket socket = one.socket("/v1/ws")) {
            Await.until("the warning", () -> first.log().contains("Grant &shardwire:*"));
            assertThat(socket.request(ship.serving("/E", "t")).path("status").asInt())
                    .isEqualTo(503);
            ship.subscribe(socket, "/B", "news");
            ship.publish("/B", "news", 1);
            socket.await("message");

            redis.command("ACL", "SETUSER", "default", "&shardwire:*");
            Await.until(
                    "a serve", () -> !socket.request(ship.serving("/E", "t")).has("code"));
        }
    }

    @Test
    @Order(8)
    void aStoppingRouterAnswersItsPendingCalls() {
        try (TestSocket shop = ship.serve(one, "/E", "last");
                TestSocket caller = one.socket("/v1/ws")) {
            caller.send(ship.call("/B", "last", 1));
            var posted =
                    one.sendAsync("POST", "/v1/requests", plus(ship.message("/B", "last", 2), "timeoutMs", 60_000));
            shop.await("request", 2);
            first.stop();
            assertThat(caller.awaitRef(1).path("status").asInt()).isEqualTo(503);
            posted.join().expect(503);
        }
        assertThat(first.log() + second.log()).doesNotContain("ERROR", "\tat ");
    }

    /** With a call and a transient message, whatever earlier ones the responder still has. */
    private static void assertReaches(TestSocket caller, TestSocket shop) {
        caller.send(ship.call("/B", "t", 99));
        shop.send(Ship.replyTo(shop.await(frame -> frame.path("data").asInt(0) == 99)));
        assertThat(caller.awaitRef(99).path("data").asInt(0)).isEqualTo(99);
        caller.ok(ship.transientPublish("/B", "pos", 98));
        assertThat(shop.await("message").path("data").asInt()).isEqualTo(98);
    }

    private static long nowMsOf(TestSocket socket) {
        return socket.request(Map.of("type", "ping", "clock", true))
                .path("nowMs")
                .asLong();
    }

    private static String publishesInRedis() {
        return redis.text("INFO", "commandstats")
                .lines()
                .filter(line -> line.contains("spublish"))
                .findAny()
                .orElseThrow();
    }

    private static Service router() {
        return Service.of(Jar.BUS).redis(redis).tokenMode(tokens).set("shardwire.redis.partitions", 2);
    }
}
