package dev.shardwire.server.redis;

import static dev.shardwire.server.redis.Notes.KEYS;
import static dev.shardwire.server.redis.Notes.done;
import static dev.shardwire.server.redis.Notes.unavailable;
import static dev.shardwire.server.redis.Notes.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.SentinelGroup;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.wire.Epoch;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EpochTest {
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
    void idleReplicasNoticeAnEmptiedRedisAndAgreeOnOneNewEpoch() {
        try (var a = Notes.start(redis.settings());
                var b = Notes.start(redis.settings())) {
            a.add("lost");
            Epoch before = a.store.epoch();
            assertThat(b.store.epoch()).isEqualTo(before);

            redis.empty();

            a.awaitEvents("load", "live", "stale", "load", "live");
            b.awaitEvents("load", "live", "stale", "load", "live");
            assertThat(a.store.epoch()).isGreaterThan(before).isEqualTo(b.store.epoch());
            assertThat(redis.list("LRANGE", KEYS.key("epochs"), 0, -1)).containsExactly("none " + a.store.epoch());
            assertThat(a.meters.get("shardwire.epoch.changes").counter().count())
                    .isEqualTo(1);
            a.add("new");
            b.awaitLiveWith("new");
        }
    }

    @Test
    void aWriteThatBeatsTheHeartbeatToAnEmptiedRedisChangesNothing() {
        try (var replica = Notes.start(redis.settings())) {
            unavailable(replica.store.loop().submit(() -> {
                redis.empty();
                return replica.tryAdd("planned in the old epoch");
            }));

            assertThat(redis.number("EXISTS", KEYS.key("notes"))).isZero();
        }
    }

    @Test
    void aRestartKeepsTheDataAndTheLogUnderANewEpoch() {
        try (var replica = Notes.start(redis.settings())) {
            replica.add("kept");
            Epoch before = replica.store.epoch();

            redis.restart();

            replica.awaitEvents("load", "live", "stale", "load", "live");
            replica.add("new");
            assertThat(replica.notes).containsExactly("kept", "new");
            assertThat(replica.store.epoch()).isGreaterThan(before);
            assertThat(done(replica.log.read(0, 1_000)).entries())
                    .extracting(LogEntry::epoch)
                    .containsExactly(before, replica.store.epoch());
        }
    }

    @Test
    void aRestoredRedisGetsAnEpochAboveAnyKnownWhateverItsClockSays() {
        try (var replica = Notes.start(redis.settings())) {
            replica.add("kept");
            byte[] copy = redis.snapshot();
            Epoch fromAFastClock = Epoch.of(
                    replica.store.epoch().startMillis() + Duration.ofDays(1).toMillis(), -1);
            redis.command("HSET", KEYS.key("meta"), "epoch", fromAFastClock.text());
            until(() -> replica.log.isLive() && replica.log.position().epoch().equals(fromAFastClock));
            replica.add("lost");

            redis.restore(copy);

            replica.awaitLiveWith("kept");
            assertThat(replica.store.epoch()).isGreaterThan(fromAFastClock);
        }
    }

    @Test
    void dataRolledBackInsideARunningRedisEndsTheEpoch() {
        try (var replica = Notes.start(redis.settings())) {
            replica.add("kept");
            redis.command("COPY", KEYS.key("meta"), "copy:meta");
            replica.add("lost");
            Epoch before = replica.store.epoch();

            String rollBack = """
                    redis.call('RENAME', 'copy:meta', KEYS[1])
                    redis.call('RPOP', KEYS[2])""";
            redis.command("EVAL", rollBack, 2, KEYS.key("meta"), KEYS.key("notes"));

            replica.awaitLiveWith("kept");
            assertThat(replica.store.epoch()).isGreaterThan(before);
            replica.add("new");
        }
    }

    @Test
    void replicasThatEndTheSameEpochGetTheSameNewOne() {
        try (var a = Notes.start(redis.settings());
                var b = Notes.start(redis.settings())) {
            Epoch before = a.store.epoch();
            var first = a.store.newEpoch(before);
            var second = b.store.newEpoch(before);

            assertThat(done(first)).isGreaterThan(before).isEqualTo(done(second));
            assertThat(redis.list("LRANGE", KEYS.key("epochs"), 0, -1))
                    .containsExactly("none " + before, before + " " + done(first));
        }
    }

    @Test
    void aFailoverThatLosesWritesIsFollowedUnderANewEpoch() {
        assertFollowsTheNewMasterAfter(SentinelGroup::failover);
    }

    @Test
    void aMasterThatWasReplacedBehindItsBackIsLeft() {
        assertFollowsTheNewMasterAfter(SentinelGroup::depose);
    }

    private static void assertFollowsTheNewMasterAfter(Consumer<SentinelGroup> changeOfMaster) {
        try (var group = SentinelGroup.start();
                var replica = Notes.start(group.settings())) {
            replica.add("kept");
            group.stopReplication();
            replica.add("lost");
            Epoch before = replica.store.epoch();

            changeOfMaster.accept(group);

            replica.awaitLiveWith("kept");
            assertThat(replica.store.epoch()).isGreaterThan(before);
        }
    }
}
