package dev.shardwire.gateway.redis;

import dev.shardwire.testkit.TestRedis;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;

/** The base of tests that run {@link Replica}s on a Redis that is empty at the start of each. */
abstract class OwnRedis {
    @AutoClose
    static TestRedis redis;

    private final List<Replica> replicas = new ArrayList<>();

    @BeforeAll
    static void startRedis() {
        redis = TestRedis.start("--appendonly", "no");
    }

    @AfterEach
    void stopAndEmpty() {
        replicas.forEach(Replica::close);
        redis.makeRoom();
        redis.empty();
    }

    Replica start(int partitions, Object... gatewaySettings) {
        Replica replica = new Replica(redis.settings(), partitions, gatewaySettings);
        replicas.add(replica);
        return replica;
    }

    /** What the keys of the partition that has this peer begin with. */
    static String prefixOf(String peer) {
        return redis.list("KEYS", "*:v1:peer:" + peer).get(0).replaceAll("v1:peer:.*", "");
    }

    static ConditionFactory await() {
        return Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(30));
    }
}
