package dev.shardwire.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class TestClusterTest {
    @Test
    @Tag("slow")
    void keysSurviveASlotMoveAndThenTheLossOfTheirMaster() {
        try (var cluster = TestCluster.start()) {
            TestRedis source = cluster.masterOf("{zone}");
            source.command("MSET", "{zone}a", 1, "{zone}b", 2);
            int slot = cluster.slotOf("{zone}");

            SlotMove move = cluster.beginMove(slot, cluster.anotherMasterThanOf(slot));
            move.migrate(List.of("{zone}a"));
            assertThat(move.keysLeft()).containsExactly("{zone}b");
            assertThatThrownBy(() -> source.command("GET", "{zone}a")).hasMessageStartingWith("ASK");
            move.finish();
            assertThat(cluster.masterOf(slot)).isSameAs(move.target()).isNotSameAs(source);

            TestRedis replica = cluster.replicaOf(move.target());
            cluster.awaitReplication(move.target());
            move.target().kill();
            cluster.awaitSettled();
            assertThat(cluster.masterOf(slot)).isSameAs(replica);
            assertThat(replica.list("MGET", "{zone}a", "{zone}b")).containsExactly("1", "2");
        }
    }
}
