package dev.shardwire.server.redis;

import static dev.shardwire.server.redis.Notes.KEYS;
import static dev.shardwire.server.redis.Notes.done;
import static dev.shardwire.server.redis.Notes.unavailable;
import static dev.shardwire.server.redis.Notes.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.SlotMove;
import dev.shardwire.testkit.TestCluster;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.wire.Epoch;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterTest {
    @AutoClose
    private static final TestCluster cluster = TestCluster.start();

    @BeforeEach
    void empty() {
        cluster.awaitSettled();
        cluster.empty();
    }

    @Test
    void oneLiveSeedLeadsToEveryMaster() {
        String seeds =
                Ports.HOST + ":" + Ports.free() + "," + cluster.nodes().get(5).address();
        try (var writer = Notes.start(Map.of("spring.data.redis.cluster.nodes", seeds));
                var reader = Notes.start(cluster.settings())) {
            assertThat(writer.partitions.count()).isEqualTo(16);
            writer.partitions.all().forEach(ClusterTest::write);

            reader.awaitLiveWith("note");
            assertThat(cluster.masters())
                    .extracting(master -> master.list("KEYS", "*:notes").size())
                    .containsExactlyInAnyOrder(5, 5, 6);
        }
    }

    /**
     * Without the log, a script on the source would stop after its first write. With only the declared keys, one on the
     * target would find no notes.
     */
    @ParameterizedTest
    @ValueSource(strings = {".*:log", ".*:(meta|format)", ".*"})
    void noScriptRunsOnASlotThatHasPartlyMoved(String movedFirst) {
        try (var replica = Notes.start(cluster.settings());
                var lines = new LogLines()) {
            replica.add("before");
            var moving = new CompletableFuture<SlotMove>();

            // Within one task of the loop, so that no heartbeat notices the move before these calls.
            List<CompletableFuture<Result>> calls = done(replica.store.loop().submit(() -> {
                SlotMove move = beginMove();
                moving.complete(move.migrate(move.keysLeft().stream()
                        .filter(key -> key.matches(movedFirst))
                        .toList()));
                return CompletableFuture.completedFuture(
                        List.of(replica.tryAdd("torn"), replica.store.run(Notes.ALL, List.of())));
            }));

            calls.forEach(Notes::unavailable);
            replica.partitions.all().stream().skip(1).forEach(ClusterTest::write);
            done(moving).finish();
            replica.awaitEvents("load", "live", "stale", "load", "live");
            replica.add("after");
            assertThat(replica.notes).containsExactly("before", "after");
            assertThat(done(replica.log.read(0, 1 << 20)).entries()).hasSize(2);
            assertThat(lines.all())
                    .satisfiesExactly(
                            line -> assertThat(line).contains("partition 0 is moving"),
                            line -> assertThat(line)
                                    .contains("available again, at "
                                            + done(moving).target().address()),
                            line -> assertThat(line).contains("has begun in partition 0"));
        }
    }

    @Test
    void anEmptyPartitionBeginsOnlyWhenItsSlotHasMoved() {
        SlotMove move = beginMove();
        try (var replica = Notes.start(cluster.settings())) {
            until(() -> replica.partitions.all().stream()
                    .skip(1)
                    .allMatch(other -> other.store().isUp()));
            unavailable(replica.store.run(Notes.ADD, List.of("early")));
            assertThat(move.keysLeft()).isEmpty();
            assertThat(move.target().number("CLUSTER", "COUNTKEYSINSLOT", KEYS.slot()))
                    .isZero();

            move.finish();

            replica.awaitEvents("load", "live");
        }
    }

    @Test
    void aMoveWhoseSourceFailsOverIsAnOutageUntilItIsFixedAndLosesNothing() {
        try (var replica = Notes.start(cluster.settings());
                var lines = new LogLines()) {
            replica.add("moved");
            SlotMove move = beginMove().migrate(List.of(KEYS.key("notes")));
            TestRedis successor = cluster.replicaOf(move.source());
            cluster.awaitReplication(move.source());

            successor.command("CLUSTER", "FAILOVER", "TAKEOVER");

            until(() -> lines.all().stream().anyMatch(line -> line.contains("Run redis-cli --cluster fix")));
            unavailable(replica.tryAdd("in the place of those that have moved"));
            until(() -> cluster.nodes().stream()
                    .allMatch(node -> node.text("CLUSTER", "NODES")
                            .lines()
                            .anyMatch(line -> line.contains(move.source().address()) && line.contains("slave"))));
            successor.shell("redis-cli --cluster fix " + successor.address());
            replica.awaitEvents("load", "live", "stale", "load", "live");
            assertThat(replica.notes).containsExactly("moved");
        }
    }

    @Test
    @Tag("slow")
    void theLossOfAMasterThatWasTheOnlySeedIsOneOutageOfItsPartitionsAlone() {
        TestRedis master = cluster.masterOf(KEYS.slot());
        try (var replica = Notes.start(Map.of("spring.data.redis.cluster.nodes", master.address()));
                var lines = new LogLines()) {
            List<Partition> others = elsewhereThan(master, replica);
            List<Epoch> epochs =
                    others.stream().map(other -> other.store().epoch()).toList();
            replica.add("kept");
            cluster.awaitReplication(master);

            master.kill();

            unavailable(replica.tryAdd("refused"));
            until(() -> {
                others.forEach(ClusterTest::write);
                return replica.events.size() == 5 && replica.partitions.isUp();
            });
            assertThat(replica.events).containsExactly("load", "live", "stale", "load", "live");
            assertThat(replica.notes).containsExactly("kept");
            assertThat(others).extracting(other -> other.store().epoch()).isEqualTo(epochs);
            until(() -> lines.all().stream().anyMatch(line -> line.contains("available again")));
            assertThat(lines.all())
                    .filteredOn(line -> !line.contains("has begun"))
                    .satisfiesExactly(
                            line -> assertThat(line).contains(master.address() + " is not available"),
                            line -> assertThat(line).contains("available again"));
        } finally {
            master.restart();
        }
    }

    @Test
    @Tag("slow")
    void aFrozenMasterIsLeftForItsReplicaWhileTheOthersServe() {
        TestRedis master = cluster.masterOf(KEYS.slot());
        try (var replica = Notes.start(cluster.settings())) {
            List<Partition> others = elsewhereThan(master, replica);
            replica.add("kept");
            cluster.awaitReplication(master);

            master.pause();

            unavailable(replica.tryAdd("unanswered"));
            until(() -> {
                others.forEach(ClusterTest::write);
                return replica.events.size() == 5;
            });
            replica.add("after");
            assertThat(replica.notes).containsExactly("kept", "after");
        } finally {
            master.restart();
        }
    }

    @Test
    @Tag("slow")
    void aMasterThatWasReplacedBehindItsBackIsLeft() {
        try (var split = TestCluster.start();
                var replica = Notes.start(split.settings())) {
            TestRedis deposed = split.masterOf(KEYS.slot());
            TestRedis successor = split.replicaOf(deposed);
            replica.add("kept");
            split.awaitReplication(deposed);
            Epoch before = replica.store.epoch();

            split.depose(deposed);

            until(() -> replica.log.isLive()
                    && !replica.store.epoch().equals(before)
                    && replica.store.epoch().text().equals(successor.text("HGET", KEYS.key("meta"), "epoch")));
            assertThat(replica.notes).containsExactly("kept");
            assertThat(deposed.text("SET", KEYS.key("unaware"), 1)).isEqualTo("OK");
        }
    }

    private static SlotMove beginMove() {
        return cluster.beginMove(KEYS.slot(), cluster.anotherMasterThanOf(KEYS.slot()));
    }

    private static List<Partition> elsewhereThan(TestRedis master, Notes replica) {
        return replica.partitions.all().stream()
                .filter(partition ->
                        cluster.masterOf(HashTag.of("notes", partition.number()).slot()) != master)
                .toList();
    }

    private static void write(Partition partition) {
        done(partition.store().run(Notes.ADD, List.of("note")));
    }
}
