package dev.shardwire.naming.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.registry.Draft;
import dev.shardwire.naming.registry.Instance;
import dev.shardwire.naming.registry.Overrides;
import dev.shardwire.naming.registry.Ownership;
import dev.shardwire.naming.registry.Registry;
import dev.shardwire.naming.replica.ConnectedClient;
import dev.shardwire.naming.session.Claim;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the random schedules cannot judge: overrides of leases, and how overrides end. */
class OverrideStoriesTest {
    private static final long MOMENT_MS = 500;
    private static final InstanceId ID = new InstanceId(World.SERVICE, "z");

    private final World world = new World(1, World.Memory.AMPLE);

    @BeforeEach
    void start() {
        world.replicas.add(new ReplicaProcess(world, "replica-1"));
        world.time.runFor(World.GRACE_MS + MOMENT_MS);
    }

    @Test
    void anOverrideOutlastsALeasesRenewalsAndChangesAndEveryKindOfNewEpoch() {
        renew("host");
        Registry before = world.redis.load();
        override(true);

        for (Runnable event : List.<Runnable>of(
                () -> {},
                () -> renew("moved"),
                world.redis::newEpoch,
                world.redis::empty,
                () -> world.redis.restore(before))) {
            event.run();
            world.time.runFor(MOMENT_MS);
            renew("host");
            assertThat(stored().drained()).isTrue();
        }
    }

    @Test
    void anOverrideRenewsNoLeaseAndEndsWithTheEntry() {
        renew("host");
        world.time.runFor(3_000);
        override(true);
        world.time.runFor(1_500);
        assertThat(stored()).isNull();

        renew("host");
        assertThat(stored().drained()).isFalse();
    }

    @Test
    void aLostEntryIsListedForItsLeaseAndThenForgottenWithItsOverride() {
        renew("host");
        override(true);
        world.redis.empty();

        world.time.runFor(4_500);
        assertThat(listed()).hasSize(1);
        world.time.runFor(1_000);
        assertThat(listed()).isEmpty();
        renew("host");
        assertThat(stored().drained()).isFalse();
    }

    @Test
    void aLostEntryIsListedForThreeMinutesAtMostHoweverOftenRedisIsLost() {
        write(draft -> Ownership.claim(draft, World.details(ID.id(), "host", 86_400), null));
        world.redis.empty();
        world.time.runFor(100_000);
        world.redis.empty();

        world.time.runFor(75_000);
        assertThat(listed()).hasSize(1);
        world.time.runFor(10_000);
        assertThat(listed()).isEmpty();
    }

    @Test
    void anEntryThatReturnedAndIsLostAgainHasItsWholeTimeAgain() {
        for (int loss = 0; loss < 2; loss++) {
            write(draft -> Ownership.claim(draft, World.details(ID.id(), "host", 20), null));
            world.redis.empty();
            world.time.runFor(15_000);
            assertThat(listed()).hasSize(1);
        }
    }

    @Test
    void deletingALostEntryUnlistsItOnEveryReplica() {
        world.replicas.add(new ReplicaProcess(world, "replica-2"));
        loseADrainedLease();

        write(draft -> Ownership.delete(draft, ID));

        assertThat(world.replicas)
                .allSatisfy(process -> assertThat(
                                process.replica.registry().catalog().services())
                        .isEmpty());
        renew("successor");
        assertThat(stored().drained()).isFalse();
    }

    @Test
    void aDeletedLostEntryPassesNoOverrideOnWithinItsBatch() {
        loseADrainedLease();

        World.send(world.replicas.get(0), draft -> Ownership.delete(draft, ID));
        renew("successor");

        assertThat(stored().drained()).isFalse();
    }

    @Test
    void anOlderCopyOfRedisDoesNotListADrainedEntryAsUp() {
        renew("host");
        Registry before = world.redis.load();
        override(true);

        world.redis.restore(before);
        world.time.runFor(MOMENT_MS);

        assertThat(stored().drained()).isFalse();
        assertThat(listed()).extracting(Instance::drained).containsExactly(true);
    }

    @Test
    void anOwnerIsToldOfAnOverrideThatEndsInTheBatchOfItsRegistration() {
        renew("host");
        override(true);
        Notices notices = new Notices();
        List<Instance> answers = new ArrayList<>();
        var client = new ConnectedClient(world.replicas.get(0).replica, "caller", notices, notices, () -> "session");

        client.register(new Claim(World.details(ID.id(), "host", 0), true, null, null), answers::add, refusal -> {});
        override(false);

        assertThat(answers).extracting(Instance::drained).containsExactly(true);
        assertThat(notices.overrides).last().isEqualTo(stored().overridden());
        assertThat(stored().drained()).isFalse();
    }

    @Test
    void anOwnerPutsItsOverrideBackWhenRedisAndEveryReplicaAreLost() {
        Client owner = drainedOwner();

        loseReplicaAnd(world.redis::empty);

        assertThat(stored().drained()).isTrue();
        assertThat(owner.knowsItIsDrained()).isTrue();
    }

    @Test
    void aRestoredCopyDoesNotBringBackAnOverrideThatHadEnded() {
        Client owner = drainedOwner();
        Registry drained = world.redis.load();
        override(false);

        loseReplicaAnd(() -> world.redis.restore(drained));

        assertThat(stored().drained()).isFalse();
        assertThat(owner.knowsItIsDrained()).isFalse();
    }

    @Test
    void anOperatorsWordInTheNewEpochBeatsWhatTheOwnerRemembers() {
        Client owner = new Client(world, ID.id(), "session");
        world.time.runFor(MOMENT_MS);
        Registry before = world.redis.load();
        override(true);
        owner.loseConnection(3_000);

        loseReplicaAnd(() -> world.redis.restore(before));
        override(false);
        world.time.runFor(2_000);

        assertThat(stored().drained()).isFalse();
        assertThat(owner.knowsItIsDrained()).isFalse();
    }

    @Test
    void anOwnerWhoseEntryEndedMeanwhileIsToldThatItsOverrideHasToo() {
        Client owner = drainedOwner();

        owner.loseConnection(World.LINGER_MS + 2_000);
        world.time.runFor(World.LINGER_MS + 3_000);

        assertThat(stored().drained()).isFalse();
        assertThat(owner.knowsItIsDrained()).isFalse();
    }

    @Test
    void aFullRedisTakesAnOverride() {
        renew("host");
        world.redis.full = true;
        world.time.runFor(MOMENT_MS);

        override(true);

        assertThat(stored().drained()).isTrue();
    }

    private void loseADrainedLease() {
        renew("host");
        override(true);
        world.redis.empty();
        world.time.runFor(MOMENT_MS);
        assertThat(listed()).hasSize(1);
    }

    private Client drainedOwner() {
        Client owner = new Client(world, ID.id(), "session");
        world.time.runFor(MOMENT_MS);
        override(true);
        assertThat(owner.knowsItIsDrained()).isTrue();
        return owner;
    }

    private void loseReplicaAnd(Runnable loss) {
        world.replicas.get(0).kill();
        loss.run();
        world.replicas.set(0, new ReplicaProcess(world, "replica-2"));
        world.time.runFor(3 * MOMENT_MS);
    }

    private void renew(String host) {
        write(draft -> Ownership.claim(draft, World.details(ID.id(), host, 5), null));
    }

    private void override(boolean drained) {
        write(draft -> Overrides.set(draft, ID, drained));
    }

    private void write(Consumer<Draft> write) {
        World.send(world.replicas.get(0), write);
        world.time.runFor(MOMENT_MS);
    }

    private Instance stored() {
        return world.redis.load().find(ID);
    }

    private List<Instance> listed() {
        return world.replicas.get(0).replica.registry().catalog().instancesOf(World.SERVICE);
    }
}
