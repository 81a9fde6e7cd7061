package dev.shardwire.server.redis;

import static dev.shardwire.server.redis.Notes.KEYS;
import static dev.shardwire.server.redis.Notes.done;
import static dev.shardwire.server.redis.Notes.unavailable;
import static dev.shardwire.server.redis.Notes.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OutageTest {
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
    void aHalfOpenConnectionIsReplacedAndWhatWasMissedFollowsWithoutALoad() {
        try (var proxy = FaultyProxy.to(redis.port());
                var cutOff = Notes.start(proxy);
                var other = Notes.start(redis.settings());
                var lines = new LogLines()) {
            proxy.awaitLink("EVAL").swallow();
            other.add("missed");

            unavailable(cutOff.tryAdd("swallowed"));

            cutOff.awaitEvents("load", "live", "stale", "live");
            assertThat(cutOff.notes).containsExactly("missed");
            assertThat(lines.all())
                    .satisfiesExactly(
                            line -> assertThat(line).contains("not available", "no answer in 1500 ms"),
                            line -> assertThat(line).contains("available again"));
        }
    }

    @Test
    void aReplyThatTakesLongButKeepsComingIsNoOutage() {
        try (var proxy = FaultyProxy.to(redis.port());
                var replica = Notes.start(proxy)) {
            for (int i = 0; i < 40; i++) {
                replica.add("x".repeat(10_000));
            }
            proxy.slowDown(200_000);

            assertThat(done(replica.store.run(Notes.ALL, List.of())).reply().size())
                    .isEqualTo(40);
            assertThat(replica.events).containsExactly("load", "live");
        }
    }

    @Test
    void aReplyThatStopsHalfwayIsAnOutage() {
        try (var proxy = FaultyProxy.to(redis.port());
                var replica = Notes.start(proxy)) {
            replica.add("x".repeat(1_000_000));
            var connection = proxy.awaitLink("EVAL");
            connection.slowDown(100_000);
            var first = replica.store.run(Script.reading(), List.of());
            var large = replica.store.run(Notes.ALL, List.of());
            done(first);

            connection.swallow();

            unavailable(large);
            replica.awaitEvents("load", "live", "stale", "live");
        }
    }

    @Test
    void aFrozenReaderLosesNothingAndIsReplaced() {
        try (var proxy = FaultyProxy.to(redis.port());
                var reader = Notes.start(proxy);
                var writer = Notes.start(redis.settings())) {
            var frozen = proxy.awaitLink("XREAD");
            frozen.swallow();

            writer.add("one", "two");

            reader.awaitLiveWith("one", "two");
            until(() -> !proxy.awaitLink("XREAD").equals(frozen));
            assertThat(reader.events).containsExactly("load", "live");
        }
    }

    @Test
    void aWriteWhoseReplyIsLostIsAppliedOnce() {
        try (var proxy = FaultyProxy.to(redis.port());
                var replica = Notes.start(proxy)) {
            proxy.loseReplyTo("only once");

            unavailable(replica.tryAdd("only once"));

            replica.awaitEvents("load", "live", "stale", "live");
            replica.add("next");
            assertThat(replica.notes).containsExactly("only once", "next");
            assertThat(redis.list("LRANGE", KEYS.key("notes"), 0, -1)).isEqualTo(replica.notes);
        }
    }

    @Test
    void aFullRedisRefusesWritesButStillReadsAndFrees() {
        try (var replica = Notes.start(redis.settings());
                var lines = new LogLines()) {
            replica.add("kept");
            redis.fill();
            try {
                String detail = unavailable(replica.tryAdd("one")).detail();
                assertThat(detail).contains("full");
                assertThat(Store.isFull(Refusal.unavailable(detail))).isFalse();
                assertThat(Store.isFull(unavailable(replica.tryAdd("two")))).isTrue();
                assertThat(done(replica.log.catchUp()).sequence()).isEqualTo(1);
                Result cleared = done(replica.store.run(Script.freeing("notes/clear.lua"), List.of()));
                assertThat(cleared.reply().number()).isEqualTo(1);
            } finally {
                redis.makeRoom();
            }

            replica.add("three");
            until(() -> lines.all().size() == 2);
            assertThat(replica.events).containsExactly("load", "live");
            assertThat(lines.all())
                    .satisfiesExactly(
                            line -> assertThat(line).contains("is full"),
                            line -> assertThat(line).contains("has room again"));
        }
    }

    @Test
    void anIdleReplicaLearnsThatRedisIsFullAndThatItHasRoomAgain() {
        try (var replica = Notes.start(redis.settings())) {
            var full = replica.meters.get("shardwire.redis.full").gauge();
            assertThat(full.value()).isZero();
            redis.fill();
            try {
                until(() -> full.value() == 1);
            } finally {
                redis.makeRoom();
            }
            until(() -> full.value() == 0);
        }
    }

    @Test
    void aReadOnlyRedisIsOneOutageHoweverOftenItIsTried() {
        try (var replica = Notes.start(redis.settings());
                var lines = new LogLines()) {
            redis.command("CONFIG", "RESETSTAT");
            redis.command("REPLICAOF", Ports.HOST, Ports.free());
            try {
                assertThat(Store.isFull(unavailable(replica.tryAdd("refused")))).isFalse();
                until(() -> redis.info("errorstat_READONLY").matches("count=([4-9]|\\d\\d+)"));
                unavailable(replica.log.catchUp());
                unavailable(replica.log.read(0, 1));
                assertThat(replica.meters.get("shardwire.redis.up").gauge().value())
                        .isZero();
            } finally {
                redis.command("REPLICAOF", "NO", "ONE");
            }

            replica.awaitEvents("load", "live", "stale", "load", "live");
            assertThat(replica.meters.get("shardwire.redis.up").gauge().value()).isOne();
            assertThat(lines.all())
                    .satisfiesExactly(
                            line -> assertThat(line).contains("not available", "READONLY"),
                            line -> assertThat(line).contains("available again"),
                            line -> assertThat(line).contains("has begun"));
        }
    }

    @Test
    void writesKeepTheirOrderWhenRedisForgetsItsScripts() {
        try (var replica = Notes.start(redis.settings())) {
            replica.add("0");
            done(replica.store.loop().submit(() -> {
                redis.command("SCRIPT", "FLUSH");
                return IntStream.range(1, 5)
                        .mapToObj(number -> replica.tryAdd("" + number))
                        .toList()
                        .get(3);
            }));

            assertThat(replica.notes).containsExactly("0", "1", "2", "3", "4");
        }
    }
}
