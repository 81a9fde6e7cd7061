package dev.shardwire.naming.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Registry;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A server is superseded and waits for its id, and then Redis is restored from a copy in which the id is still its own.
 * That entry is unwanted and goes after the grace, which must not end the wait.
 */
class RestoredOwnerTest {
    private static final String ID = "zone-1";
    private static final long MOMENT_MS = 500;

    private final World world = new World(1, World.Memory.AMPLE);
    private Client first;
    private Registry copy;

    @BeforeEach
    void registerAndCopyRedis() {
        world.replicas.add(new ReplicaProcess(world, "replica-1"));
        first = start("first");
        copy = world.redis.load();
    }

    @Test
    void theFirstOwnerReturnsAfterItsSuccessorDied() {
        start("successor").die(false);

        restoreRedis();

        assertThatTheIdBelongsTo("first");
    }

    @Test
    void theFirstOwnerReturnsAlthoughItsReclaimWasRefusedMeanwhile() {
        start("successor").die(false);
        first.loseConnection(0);
        world.time.runFor(MOMENT_MS);

        restoreRedis();

        assertThatTheIdBelongsTo("first");
    }

    @Test
    void theFirstOwnerReturnsAfterATakeoverInALaterEpoch() {
        world.redis.newEpoch();
        start("successor").die(false);

        restoreRedis();

        assertThatTheIdBelongsTo("first");
    }

    @Test
    void theFirstOwnerReturnsAfterItsSuccessorDiedWithItsReplica() {
        ReplicaProcess other = new ReplicaProcess(world, "replica-2");
        ReplicaProcess own = world.replicas.set(0, other);
        start("successor").die(false);
        other.kill();
        world.replicas.set(0, own);

        restoreRedis();

        assertThatTheIdBelongsTo("first");
    }

    @Test
    void aSuccessorThatReturnsWithinTheGraceKeepsTheId() {
        start("successor").loseConnection(World.GRACE_MS / 2);

        restoreRedis();

        assertThatTheIdBelongsTo("successor");
    }

    /** The random schedules in which these stories were found. */
    @ParameterizedTest(name = "{1}")
    @CsvSource({
        "823889, the successor dies",
        "367504, the first owner's reclaim is refused",
        "690423, the takeover is written in a later epoch",
        "786678, the successor's replica is killed"
    })
    void noLiveServiceIsMissingWhen(long seed, String story) {
        assertThatNoException().as(story).isThrownBy(new World(seed, World.Memory.AMPLE)::run);
    }

    private Client start(String session) {
        Client client = new Client(world, ID, session);
        world.time.runFor(MOMENT_MS);
        assertThat(client.acknowledged).isTrue();
        return client;
    }

    private void restoreRedis() {
        world.redis.restore(copy);
        world.time.runFor(World.GRACE_MS + 2 * MOMENT_MS);
    }

    private void assertThatTheIdBelongsTo(String session) {
        assertThat(first.sees()).containsExactly(ID);
        assertThat(world.redis.load().find(new InstanceId(World.SERVICE, ID)))
                .extracting(Instance::session)
                .isEqualTo(session);
    }
}
