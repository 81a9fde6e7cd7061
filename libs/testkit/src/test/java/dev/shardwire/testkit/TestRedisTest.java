package dev.shardwire.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class TestRedisTest {
    @Test
    void aRestartKeepsTheDataAndARestoreRollsItBack() {
        try (var redis = TestRedis.startWithPassword("open sesame")) {
            redis.command("SET", "zone", "Élan");
            byte[] copy = redis.snapshot();
            redis.command("SET", "zone", "later");

            redis.restart();
            assertThat(redis.text("GET", "zone")).isEqualTo("later");
            redis.restore(copy);
            assertThat(redis.text("GET", "zone")).isEqualTo("Élan");
            redis.restartEmpty();
            assertThat(redis.list("KEYS", "*")).isEmpty();

            redis.fill();
            assertThatThrownBy(() -> redis.command("SET", "zone", "x")).hasMessageStartingWith("OOM");
        }
    }

    @Test
    void aFailoverLosesWhatWasWrittenAfterReplicationStopped() {
        try (var group = SentinelGroup.start()) {
            int firstPrimary = group.primary().port();
            group.primary().command("SET", "kept", 1);
            group.stopReplication();
            group.primary().command("SET", "lost", 1);

            group.failover();

            assertThat(group.replica().port()).isEqualTo(firstPrimary);
            assertThat(group.primary().info("role")).isEqualTo("master");
            assertThat(group.primary().list("KEYS", "*")).containsExactly("kept");
        }
    }
}
