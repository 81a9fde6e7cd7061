package dev.shardwire.server.redis;

import static dev.shardwire.server.redis.Notes.done;
import static dev.shardwire.server.redis.Notes.unavailable;
import static dev.shardwire.server.redis.Notes.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.testkit.TestRedis;
import dev.shardwire.wire.Epoch;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionsTest {
    private static final TestRedis redis = TestRedis.start();

    @BeforeEach
    void empty() {
        redis.empty();
    }

    @AfterAll
    static void stop() {
        redis.close();
    }

    @Test
    void theTagsOfStoredDataNeverChange() {
        assertThat(IntStream.of(0, 1, 15, 255)
                        .mapToObj(number -> HashTag.of("bus", number).text()))
                .containsExactly("bus", "bus-1-727", "bus-15-735", "bus-255-856");
    }

    @ParameterizedTest
    @ValueSource(strings = {"bus", "gateway"})
    void sixteenPartitionsFallEvenlyOnAnyNumberOfMasters(String service) {
        for (int masters = 2; masters <= 16; masters++) {
            int[] onEach = new int[masters];
            for (int number = 0; number < 16; number++) {
                onEach[HashTag.of(service, number).slot() * masters / 16_384]++;
            }
            assertThat(Arrays.stream(onEach).max().orElseThrow())
                    .as("the most on one of %d masters", masters)
                    .isEqualTo((16 + masters - 1) / masters);
        }
    }

    @Test
    void raisingTheNumberKeepsTheDataAndShutsOutReplicasThatHaveFewer() {
        try (var one = Notes.start(redis.settings())) {
            one.add("stored");
            try (var four = withPartitions(4)) {
                assertThat(four.notes).containsExactly("stored");
                assertThat(four.store.epoch()).isEqualTo(one.store.epoch());
                assertThat(four.partitions.counts()).containsExactly(1, 4);
                unavailable(one.tryAdd("too late"));
            }
        }
        try (var sixteen = withPartitions(16)) {
            assertThat(sixteen.partitions.counts()).containsExactly(1, 4, 16);
        }
        assertThatThrownBy(() -> withPartitions(4)).rootCause().hasMessageContaining("partitions to 16 or more");
    }

    @Test
    void aRunningReplicaForgetsNoEarlierNumber() {
        Notes.start(redis.settings()).close();
        try (var two = withPartitions(2)) {
            Epoch before = two.store.epoch();
            redis.empty();
            until(() -> !two.store.epoch().equals(before));

            assertThat(two.partitions.counts()).containsExactly(1, 2);
        }
    }

    @Test
    void eachHasItsOwnEpochAndKnowsWhatTheOthersUse() {
        try (var notes = withPartitions(3)) {
            List<Partition> all = notes.partitions.all();
            assertThat(notes.partitions.counts()).containsExactly(3);
            assertThat(all.stream().map(partition -> partition.store().epoch())).doesNotHaveDuplicates();

            all.forEach(partition -> done(partition.store().run(Notes.ADD, List.of("one each"))));
            until(() -> all.stream().allMatch(partition -> partition.usedElsewhere("notes") == 2));
        }
    }

    @Test
    void theLogsShareTheirTotal() {
        try (var notes = withPartitions(4, "max-bytes=10000")) {
            List<Partition> all = notes.partitions.all();
            fill(all.get(1));
            until(() -> all.get(1).store().used("log") == 10_000);

            fill(all.get(2));
            until(() -> all.get(1).store().used("log") == 5_000
                    && all.get(2).store().used("log") == 5_000);
        }
    }

    @Test
    void aFairShareIsAnEqualPartOfWhatSmallerUsersLeave() {
        assertThat(Partition.fairShare(100, 0, 0, 0)).isEqualTo(100);
        assertThat(Partition.fairShare(100, 100, 0, 10)).isEqualTo(45);
        assertThat(Partition.fairShare(100, 90, 80, 70)).isEqualTo(25);
    }

    /** With 20 entries that count as 1,000 bytes each. */
    private static void fill(Partition partition) {
        for (int i = 0; i < 20; i++) {
            done(partition.store().run(Notes.CHATTER, List.of("x".repeat(1_000 - 64))));
        }
    }

    private static Notes withPartitions(int count, String... settings) {
        Map<String, String> all = new HashMap<>(redis.settings());
        all.put("shardwire.redis.partitions", Integer.toString(count));
        return Notes.start(all, settings);
    }
}
