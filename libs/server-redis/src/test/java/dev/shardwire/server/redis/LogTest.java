package dev.shardwire.server.redis;

import static dev.shardwire.server.redis.Notes.KEYS;
import static dev.shardwire.server.redis.Notes.done;
import static dev.shardwire.server.redis.Notes.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.TestRedis;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LogTest {
    private static final TestRedis redis = TestRedis.start();
    private static final int RALLY = 600;

    @BeforeEach
    void empty() {
        redis.empty();
    }

    @AfterAll
    static void stop() {
        redis.close();
    }

    @Test
    void replicasThatWriteAtOnceApplyOneOrderAndAcknowledgeOnlyWhatTheyApplied() {
        try (var a = Notes.start(redis.settings());
                var b = Notes.start(redis.settings())) {
            var random = new Random(1);
            List<CompletableFuture<Boolean>> appliedWhenAcknowledged = new ArrayList<>();
            for (int i = 0; i < 1_000; i++) {
                Notes writer = random.nextBoolean() ? a : b;
                String note = "note " + i;
                appliedWhenAcknowledged.add(writer.tryAdd(note).thenApply(result -> writer.notes.contains(note)));
                if (random.nextInt(10) == 0) {
                    done(appliedWhenAcknowledged.get(i));
                }
            }
            assertThat(appliedWhenAcknowledged).allMatch(Notes::done);
            done(a.log.catchUp());
            done(b.log.catchUp());

            List<String> stored = redis.list("LRANGE", KEYS.key("notes"), 0, -1);
            assertThat(stored).hasSize(1_000).isEqualTo(a.notes).isEqualTo(b.notes);
            assertThat(b.events).containsExactly("load", "live");
            assertThat(b.meters.get("shardwire.log.lag").gauge().value()).isZero();
        }
    }

    @Test
    void payloadsThatTheScriptMadeReachTheWriterAndTheOthers() {
        try (var a = Notes.start(redis.settings());
                var b = Notes.start(redis.settings())) {
            done(a.log.write(Script.writing("notes/add-each-shouted.lua"), List.of("one", "TWO", "three")));

            assertThat(a.notes).containsExactly("ONE", "TWO", "THREE");
            b.awaitLiveWith("ONE", "TWO", "THREE");
        }
    }

    /** On heartbeats alone, this exchange would take over a minute. */
    @Test
    void anIdleReplicaIsWokenByAnothersWrite() {
        try (var a = Notes.start(redis.settings());
                var b = Notes.start(redis.settings())) {
            a.afterEntry = entry -> answer(a, entry, 0);
            b.afterEntry = entry -> answer(b, entry, 1);

            a.add("serve");

            until(() -> a.notes.size() == RALLY && b.notes.size() == RALLY);
        }
    }

    @Test
    void aListenerThatThrowsIsLoadedAfresh() {
        try (var replica = Notes.start(redis.settings())) {
            replica.afterEntry = entry -> {
                replica.notes.add("half applied");
                throw new IllegalStateException("thrown by the test");
            };

            Notes.unavailable(replica.tryAdd("one"));

            replica.awaitEvents("load", "live", "stale", "load", "live");
            assertThat(replica.notes).containsExactly("one");
        }
    }

    @Test
    void aWriterIsNotSentItsOwnPayloadsBack() {
        try (var replica = Notes.start(redis.settings())) {
            long before = Long.parseLong(redis.info("total_net_output_bytes"));
            for (int i = 0; i < 50; i++) {
                replica.add("x".repeat(100_000) + i);
            }

            assertThat(replica.notes).hasSize(50);
            assertThat(Long.parseLong(redis.info("total_net_output_bytes")) - before)
                    .isLessThan(100_000);
        }
    }

    @Test
    void callersThatCatchUpTogetherShareARoundTrip() {
        try (var replica = Notes.start(redis.settings())) {
            replica.add("one");
            List<LogPosition> reached = done(replica.store.loop().submit(() -> {
                var calls = IntStream.range(0, 100)
                        .mapToObj(i -> replica.log.catchUp())
                        .toList();
                return CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new))
                        .thenApply(all ->
                                calls.stream().map(CompletableFuture::join).toList());
            }));

            assertThat(reached.get(0)).isEqualTo(replica.log.position());
            assertThat(reached).allSatisfy(position -> assertThat(position).isSameAs(reached.get(0)));
        }
    }

    @Test
    void pagesKeepToTheirSizeAndSayWhatIsGone() {
        try (var replica = Notes.start(redis.settings())) {
            for (int i = 1; i <= 6; i++) {
                replica.add("x".repeat(1_000 - 64));
            }
            assertPage(done(replica.log.read(0, 2_999)), false, 2, 1, 2);
            assertPage(done(replica.log.read(2, 3_000)), false, 5, 3, 4, 5);
            assertPage(done(replica.log.read(5, 1)), false, 6, 6);
            assertPage(done(replica.log.read(6, 3_000)), false, 6);

            redis.command("XTRIM", KEYS.key("log"), "MINID", 4);
            assertPage(done(replica.log.read(2, 2_000)), true, 5, 4, 5);
            assertPage(done(replica.log.read(3, 2_000)), false, 5, 4, 5);

            redis.command("XTRIM", KEYS.key("log"), "MAXLEN", 0);
            assertPage(done(replica.log.read(5, 2_000)), true, 6);
        }
    }

    @Test
    void theLogIsTrimmedToItsSize() {
        try (var replica = Notes.start(redis.settings(), "max-bytes=10000")) {
            for (int i = 1; i <= 30; i++) {
                replica.add("x".repeat(1_000 - 64));
            }

            until(() -> redis.number("XLEN", KEYS.key("log")) == 10);
            assertThat(redis.number("XLEN", KEYS.key("log-index"))).isEqualTo(10);
            assertPage(done(replica.log.read(19, 1)), true, 21, 21);
            assertThat(replica.events).containsExactly("load", "live");
        }
    }

    @Test
    void aLargePayloadIsKeptUnderAKeyOfItsOwnAndTrimmedWithItsEntry() {
        try (var writer = Notes.start(redis.settings(), "max-bytes=250000");
                var reader = Notes.start(redis.settings(), "max-bytes=250000")) {
            List<String> notes = Stream.of("a", "b", "c")
                    .map(letter -> letter.repeat(100_000))
                    .toList();
            for (String note : notes) {
                done(writer.log.write(Notes.CHATTER, List.of(new Payload(note.getBytes(UTF_8)))));
                done(reader.log.catchUp());
            }

            assertThat(writer.notes).isEqualTo(notes).isEqualTo(reader.notes);
            until(() -> redis.number("XLEN", KEYS.key("log")) == 2);
            assertThat(redis.list("KEYS", KEYS.key("log-payload:*")))
                    .containsExactlyInAnyOrder(KEYS.key("log-payload:2"), KEYS.key("log-payload:3"));
            assertThat(redis.number("PTTL", KEYS.key("log-payload:3"))).isEqualTo(-1);

            redis.command("DEL", KEYS.key("log-payload:2"));
            assertPage(done(reader.log.read(1, 1 << 20)), true, 3, 3);
        }
    }

    @Test
    void aLargePayloadForWhichRedisHasNoRoomFindsItFull() {
        try (var nearlyFull = TestRedis.start();
                var replica = Notes.start(nearlyFull.settings())) {
            nearlyFull.command(
                    "CONFIG", "SET", "maxmemory", Long.parseLong(nearlyFull.info("used_memory")) + 1_000_000);

            Refusal refusal =
                    Notes.unavailable(replica.log.write(Notes.CHATTER, List.of(new Payload(new byte[2_000_000]))));

            assertThat(Store.isFull(refusal)).isTrue();
        }
    }

    @Test
    void aLargePayloadThatItsScriptDoesNotAppendLeavesNothing() {
        try (var replica = Notes.start(redis.settings())) {
            done(replica.log.write(Script.writing(), List.of(new Payload(new byte[100_000]))));

            assertThat(redis.list("KEYS", KEYS.key("staged:*"))).isEmpty();
        }
    }

    @Test
    void anIdleLogIsTrimmedByAgeAndCountsOn() {
        try (var replica = Notes.start(redis.settings(), "max-age=100ms")) {
            var many = IntStream.range(0, 1_500).boxed().toList();
            done(replica.log.write(Script.writing("notes/add-each-shouted.lua"), many));

            until(() -> redis.number("XLEN", KEYS.key("log")) == 0);
            assertThat(redis.number("HGET", KEYS.key("meta"), "bytes")).isZero();
            assertThat(done(replica.tryAdd("later")).reply().number()).isEqualTo(1_501);
        }
    }

    @Test
    void aReplicaThatFindsAHoleLoadsAfresh() {
        try (var replica = Notes.start(redis.settings())) {
            replica.add("one");
            // Another replica's write, trimmed before this one could read it.
            redis.command("RPUSH", KEYS.key("notes"), "trimmed");
            redis.command("HINCRBY", KEYS.key("meta"), "head", 1);

            replica.awaitEvents("load", "live", "stale", "load", "live");
            replica.add("three");
            assertThat(replica.notes).containsExactly("one", "trimmed", "three");
        }
    }

    @Test
    void aLoadThatAnEpochOvertakesIsDoneAgain() {
        try (var replica = Notes.start(redis.settings())) {
            replica.add("lost");
            replica.afterNextLoad = redis::empty;
            done(replica.store.newEpoch(replica.store.epoch()));

            replica.awaitLiveWith();
            assertThat(replica.log.position()).isEqualTo(new LogPosition(replica.store.epoch(), 0));
        }
    }

    private static void answer(Notes player, LogEntry entry, int parity) {
        if (entry.sequence() % 2 == parity && entry.sequence() < RALLY) {
            player.tryAdd("return");
        }
    }

    private static void assertPage(LogPage page, boolean missed, long next, long... sequences) {
        assertThat(page.entries().stream().mapToLong(LogEntry::sequence).toArray())
                .isEqualTo(sequences);
        assertThat(page.missed()).as("missed").isEqualTo(missed);
        assertThat(page.next()).isEqualTo(next);
    }
}
