package dev.shardwire.server.redis;

import static dev.shardwire.server.redis.Notes.KEYS;
import static dev.shardwire.server.redis.Notes.done;
import static dev.shardwire.server.redis.Notes.unavailable;
import static dev.shardwire.server.redis.Notes.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.TestRedis;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreTest {
    private static final TestRedis redis = TestRedis.start();

    @BeforeEach
    void reset() {
        redis.empty();
        redis.command("CONFIG", "SET", "maxmemory-policy", "noeviction");
    }

    @AfterAll
    static void stop() {
        redis.close();
    }

    @Test
    void argumentsAndRepliesKeepTheirBytesAndShape() {
        try (var replica = Notes.start(redis.settings())) {
            byte[] notText = {0, -1, '\r', '\n', -128};
            Reply reply = done(replica.store.run(Script.reading("notes/shapes.lua"), List.of(notText, 41)))
                    .reply();

            assertThat(reply.get(0).bytes()).isEqualTo(notText);
            assertThat(reply.list().subList(1, reply.size())).hasToString("[42, nil, [], [[deep], []], , 2]");
        }
    }

    @Test
    void writesAreTimedAlsoIfTheyFailButReadsAndUpkeepAreNot() {
        try (var replica = Notes.start(redis.settings())) {
            var commits = replica.meters.get("shardwire.commits").timer();
            done(replica.store.run(Notes.ALL, List.of()));
            done(replica.store.run(Script.TRIM, List.of(1_000, 1_000)));
            assertThat(commits.count()).isZero();

            replica.add("one", "two");
            redis.command("SET", KEYS.key("notes"), "not a list");
            unavailable(replica.tryAdd("three"));

            assertThat(commits.count()).isEqualTo(3);
            assertThat(commits.totalTime(TimeUnit.MICROSECONDS)).isPositive();
        }
    }

    @Test
    void readingFromReplicasIsRefused() {
        assertStartFails("Remove spring.data.redis.lettuce.read-from", "spring.data.redis.lettuce.read-from=replica");
    }

    @Test
    void aServiceStartsBeforeRedisAndWaitsForIt() {
        try (var proxy = FaultyProxy.to(redis.port())) {
            proxy.refuse();
            try (var replica = Notes.start(proxy)) {
                unavailable(replica.tryAdd("too early"));
                unavailable(replica.store.run(Notes.ALL, List.of()));

                proxy.heal();

                replica.awaitEvents("load", "live");
                assertThat(redis.text("GET", "shardwire:{notes}:format")).isEqualTo("1");
                assertThat(redis.text("HGET", "shardwire:{notes}:v1:meta", "epoch"))
                        .isEqualTo(replica.store.epoch().text());
            }
        }
    }

    @Test
    void anEvictionPolicyIsRefused() {
        redis.command("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");

        assertStartFails("maxmemory-policy is allkeys-lru");
    }

    @Test
    void aNewerFormatIsRefused() {
        redis.command("SET", KEYS.formatKey(), 2);

        assertStartFails("format version 2, and this release knows only version 1");
        assertThat(redis.text("GET", KEYS.formatKey())).isEqualTo("2");
    }

    @Test
    void anAclThatDeniesInfoIsRefused() {
        redis.command("ACL", "SETUSER", "limited", "on", ">secret", "~*", "+@all", "-info");

        assertStartFails("Grant +info", "spring.data.redis.username=limited", "spring.data.redis.password=secret");
    }

    /** Each row changes our scripts so that this Redis answers as the other one would. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "redis.REDIS_VERSION_NUM | redis.NOT_YET_INVENTED_ | needs Redis 7",
                "'INFO' | 'SAVE' | its scripts may not call INFO",
                "'replication' | 'persistence' | its INFO has no master_replid"
            })
    void aRedisThatLacksWhatScriptsNeedIsRefusedWithTheCause(String sent, String received, String cause)
            throws IOException {
        try (var proxy = new RewritingProxy(redis.port(), sent, received)) {
            assertThatThrownBy(() -> Notes.start(Map.of("spring.data.redis.port", "" + proxy.port())))
                    .rootCause()
                    .isInstanceOf(UnfitRedisException.class)
                    .hasMessageContaining(cause);
        }
    }

    @Test
    void aFloodOfOneScriptIsRefusedWhileOthersRunAndItsLeasesComeBack() {
        try (var replica = Notes.start(redis.settings())) {
            Script flooding = Script.reading();
            List<byte[]> megabytes = List.of(new byte[4 << 20]);
            // Within one task of the loop, no reply can come between the calls.
            done(replica.store.loop().submit(() -> {
                var calls = Stream.generate(() -> replica.store.run(flooding, megabytes))
                        .limit(4)
                        .toList();
                assertThat(unavailable(calls.get(3)).detail()).contains("Too many requests");
                return calls.get(2).thenCombine(replica.tryAdd("passes"), (flood, other) -> other);
            }));

            done(replica.store.run(flooding, megabytes));
        }
    }

    @Test
    void aRunningServiceStopsWritingOnceANewerReleaseHasTheData() {
        try (var replica = Notes.start(redis.settings())) {
            redis.command("SET", KEYS.formatKey(), 2);

            until(() -> !replica.store.isUp());
            unavailable(replica.tryAdd("in the old format"));
        }
    }

    @Test
    @Tag("slow")
    void theProcessExitsIfTheRedisItWaitedForProvesUnfit() {
        redis.command("CONFIG", "SET", "maxmemory-policy", "volatile-ttl");
        try (var proxy = FaultyProxy.to(redis.port())) {
            proxy.refuse();
            var java = new ProcessBuilder(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-XX:TieredStopAtLevel=1",
                    "-cp",
                    System.getProperty("java.class.path"),
                    Notes.class.getName(),
                    "--spring.data.redis.port=" + proxy.port());
            try (var process = Child.start("notes", java)) {
                until(() -> process.log().contains("started"));

                proxy.heal();

                assertThat(process.awaitExit(Duration.ofSeconds(20))).isEqualTo(1);
                assertThat(process.log())
                        .containsOnlyOnce("waiting for it")
                        .containsOnlyOnce("Set maxmemory-policy to noeviction")
                        .doesNotContain("\tat ");
            }
        }
    }

    private static void assertStartFails(String reason, String... settings) {
        assertThatThrownBy(() -> Notes.start(redis.settings(), settings))
                .rootCause()
                .isInstanceOf(UnfitRedisException.class)
                .hasMessageContaining(reason);
        assertThat(redis.number("EXISTS", KEYS.key("meta"))).isZero();
    }
}
