package dev.shardwire.server.redis;

import static dev.shardwire.server.redis.Notes.CHATTER;
import static dev.shardwire.server.redis.Notes.KEYS;
import static dev.shardwire.server.redis.Notes.done;
import static dev.shardwire.server.redis.Notes.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.TestRedis;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A listener that needs only the entries which change the state. */
class SkippingTest {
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
    void itGetsEveryChangeAndItsOwnEntriesAndNoOthers() {
        try (var writer = Notes.start(redis.settings());
                var reader = Notes.start(redis.settings())) {
            reader.needsEveryEntry = false;
            var random = new Random(1);
            List<String> expected = new ArrayList<>();
            for (int i = 0; i < 2_000; i++) {
                int kind = random.nextInt(100);
                if (kind < 60) {
                    done(writer.log.write(CHATTER, List.of("passed over")));
                    continue;
                }
                expected.add("entry " + i);
                Notes author = kind < 95 ? writer : reader;
                done(author.log.write(kind < 98 ? Notes.ADD : CHATTER, List.of("entry " + i)));
            }
            done(writer.log.write(CHATTER, List.of("passed over")));

            assertThat(done(reader.log.catchUp()).sequence()).isEqualTo(2_001);
            assertThat(reader.notes).isEqualTo(expected);
            assertThat(reader.events).containsExactly("load", "live");
        }
    }

    @Test
    void itGetsAllEntriesFromTheMomentThatItNeedsThem() {
        try (var writer = Notes.start(redis.settings());
                var reader = Notes.start(redis.settings())) {
            reader.needsEveryEntry = false;
            reader.afterEntry = entry -> reader.needsEveryEntry = true;

            done(writer.log.write(CHATTER, List.of("passed over")));
            writer.add("change");
            done(writer.log.write(CHATTER, List.of("needed")));
            writer.add("last");

            reader.awaitLiveWith("change", "needed", "last");
        }
    }

    @Test
    void itLoadsAgainOnlyIfAChangeWasTrimmed() {
        try (var proxy = FaultyProxy.to(redis.port());
                var writer = Notes.start(redis.settings(), "max-bytes=1");
                var reader = Notes.start(proxy)) {
            reader.needsEveryEntry = false;

            whileAway(proxy, reader, () -> done(writer.log.write(CHATTER, List.of("passed over"))));
            reader.awaitEvents("load", "live", "stale", "live");

            whileAway(proxy, reader, () -> writer.add("change"));
            reader.awaitEvents("load", "live", "stale", "live", "stale", "load", "live");
            assertThat(reader.notes).containsExactly("change");
        }
    }

    private static void whileAway(FaultyProxy proxy, Notes reader, Runnable write) {
        proxy.refuse();
        until(() -> !reader.log.isLive());
        write.run();
        until(() -> redis.number("XLEN", KEYS.key("log")) == 0);
        proxy.heal();
    }
}
