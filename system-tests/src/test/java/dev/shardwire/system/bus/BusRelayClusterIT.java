package dev.shardwire.system.bus;

import static dev.shardwire.system.bus.Ship.plus;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestCluster;
import dev.shardwire.testkit.TestSocket;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BusRelayClusterIT {
    /** The first four partitions lie a quarter of the slots apart, so on more than one master. */
    private static final int WORLDS = 4;

    @Test
    void callsAndTransientMessagesCrossRoutersInEveryPartitionAndFollowASlotThatMoves() {
        try (TestCluster cluster = TestCluster.start();
                Suite suite = Suite.on(cluster, 0, 2, 0)
                        .set("shardwire.redis.partitions", WORLDS)
                        .start();
                TestSocket caller = suite.bus(0).http().socket("/v1/ws");
                TestSocket shop = suite.bus(1).http().socket("/v1/ws")) {
            for (int n = 0; n < WORLDS; n++) {
                suite.bus(0)
                        .http()
                        .post("/v1/buses", Map.of("path", "/r" + n, "world", "w" + n))
                        .expect(201);
                shop.ok(Map.of("type", "serve", "sub", "calls" + n, "bus", "/r" + n));
                shop.ok(Map.of("type", "subscribe", "sub", "all" + n, "bus", "/r" + n));
                assertReaches(caller, shop, n);
            }

            caller.send(call(0, -1));
            shop.await("request");
            cluster.moveSlot(cluster.slotOf("{bus}"));
            assertThat(caller.awaitRef(-1).path("status").asInt()).isEqualTo(503);
            shop.await("gap");
            Await.until(
                    "both routers to be back",
                    () -> caller.send(plus(call(0, -2), "timeoutMs", 100))
                                    .awaitRef(-2)
                                    .path("status")
                                    .asInt()
                            == 504);
            IntStream.range(0, WORLDS).forEach(n -> assertReaches(caller, shop, n));
        }
    }

    private static void assertReaches(TestSocket caller, TestSocket shop, int world) {
        caller.send(call(world, world));
        shop.send(Ship.replyTo(shop.await(frame -> frame.path("data").asInt(-1) == world)));
        assertThat(caller.awaitRef(world).path("data").asInt(-1)).isEqualTo(world);
        caller.ok(Map.of("type", "publish", "bus", "/r" + world, "topic", "t", "data", -9, "transient", true));
        assertThat(shop.await("message").path("sub").asString()).isEqualTo("all" + world);
    }

    private static Map<String, Object> call(int world, int number) {
        return Map.of(
                "type",
                "request",
                "ref",
                number,
                "bus",
                "/r" + world,
                "topic",
                "t",
                "data",
                number,
                "timeoutMs",
                60_000);
    }
}
