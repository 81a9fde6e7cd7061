package dev.shardwire.gateway.redis;

import static dev.shardwire.gateway.redis.MailScripts.SERVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.gateway.redis.MailScripts.Sent;
import dev.shardwire.testkit.TestRedis;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MailTest {
    private static final String KEYS = "shardwire:{gateway}:";
    private static final int MIB = 1 << 20;

    @AutoClose
    private static final TestRedis redis = TestRedis.start("--appendonly", "no");

    @AutoClose
    private MailScripts mail;

    @BeforeEach
    void start() {
        redis.makeRoom();
        redis.empty();
        mail = new MailScripts(redis);
        mail.host("Ann", "Ben");
    }

    @Test
    void onePlayerFillsHalfOfAnInboxInMessagesOrInBytes() {
        assertThat(mail.sendUntilRefused("pest", "Ann", 100)).isEqualTo(new Sent(5_000, "full share"));
        assertThat(mail.sendUntilRefused("pest", "Ben", MIB)).isEqualTo(new Sent(8, "full share"));
        assertThat(mail.send("pest", "Ben", 1)).isEqualTo("full share");

        for (String target : List.of("Ann", "Ben")) {
            assertThat(mail.send("friend", target, MIB)).isEqualTo("stored");
            assertThat(mail.send(SERVER, target, MIB)).isEqualTo("stored");
        }
    }

    @Test
    void twoPestsLeaveRoomForFriendsAndACrowdLeavesRoomForTheServer() {
        mail.sendUntilRefused("pest", "Ann", 100);
        assertThat(mail.sendUntilRefused("second pest", "Ann", 100)).isEqualTo(new Sent(4_000, "full inbox"));

        for (int friend = 0; friend < 50; friend++) {
            assertThat(mail.sendUntilRefused("friend " + friend, "Ann", 100)).isEqualTo(new Sent(10, "full inbox"));
        }
        assertThat(mail.send("late friend", "Ann", 100)).isEqualTo("full inbox");
        assertThat(mail.sendUntilRefused(SERVER, "Ann", 100)).isEqualTo(new Sent(500, "full inbox"));
    }

    @Test
    void aPlayersSentMailIsBoundedUntilItIsAcknowledgedOrRemovedAndAServersIsNot() {
        mail.setCaps(10_000, 16 * MIB, 4 * MIB, null);
        assertThat(mail.sendUntilRefused("pest", "Ann", MIB)).isEqualTo(new Sent(3, "full sent"));
        assertThat(mail.send("pest", "Ben", MIB)).isEqualTo("full sent");

        mail.acknowledgeAll("Ann", "");
        assertThat(mail.sendUntilRefused("pest", "Ben", MIB).stored()).isEqualTo(3);
        mail.remove("Ben");
        assertThat(mail.sendUntilRefused("pest", "Ann", MIB).stored()).isEqualTo(3);

        assertThat(mail.sendUntilRefused(SERVER, "Ann", MIB)).isEqualTo(new Sent(13, "full inbox"));
    }

    @Test
    void theTotalFollowsRedisUnlessItIsSet() {
        assertThat(mail.maxTotalBytes()).isEqualTo(512 * MIB);
        redis.command("CONFIG", "SET", "maxmemory", "30gb");
        assertThat(mail.maxTotalBytes()).isEqualTo(10L << 30);
        mail.setCaps(1, 1, 1, 20L << 30);
        assertThat(mail.maxTotalBytes()).isEqualTo(20L << 30);
    }

    @Test
    void aCrowdThatFillsTheTotalStopsNeitherASmallMessageNorTheServer() {
        redis.command("CONFIG", "SET", "maxmemory", "96mb");
        for (int bytes : List.of(250_000, 100)) {
            for (int player = 0; player < 68; player++) {
                mail.host("away " + player);
                assertThat(mail.sendUntilRefused("player " + player, "away " + player, bytes)
                                .last())
                        .isIn("full total", "full share");
            }
        }

        assertThat(mail.send("69th", "Ann", 250_000)).isEqualTo("full total");
        assertThat(mail.send(SERVER, "Ann", 250_000)).isEqualTo("stored");
        assertThat(mail.countedBytes()).isBetween(28L * MIB, 32L * MIB);
        assertThat(mail.send("69th", "Ann", 1_000)).isEqualTo("stored");
        assertThat(mail.sendUntilRefused(SERVER, "Ben", 10_000).last()).isEqualTo("full total");
    }

    /** The sizes just past a power of two are those that the allocator rounds up the most. */
    @ParameterizedTest
    @CsvSource({"60, 5000", "130, 5000", "1030, 5000", "16400, 400", "262200, 30"})
    void mailIsCountedAtWhatItTakesOfRedisOrSomewhatMore(int bytes, int count) {
        String player = "Éowyn of Rohan-ArgentDawn";
        assertThat(mail.send(player, "Ann", "NOTE", bytes, count).stored()).isEqualTo(count);

        long taken = redis.list("KEYS", "*:Ann").stream()
                .mapToLong(key -> redis.number("MEMORY", "USAGE", key, "SAMPLES", 0))
                .sum();
        assertThat(mail.countedBytes()).isBetween(taken, taken * 3 / 2);
    }

    @Test
    void mailOfFormat1IsCountedAndReleased() {
        mail.send(SERVER, "Ann", "NOTE", 1_000, 3);
        mail.send(SERVER, "Ben", "two words", 50, 2);
        long counted = mail.countedBytes();
        mail.close();
        // An admin's messages are stored as all were in format 1.
        for (String peer : List.of("Ann", "Ben")) {
            List<String> fields = redis.list("HMGET", KEYS + "v1:peer:" + peer, "throttle", "start", "bytes");
            redis.command("HSET", KEYS + "v1:peers", peer, fields.get(0));
            redis.command("HSET", KEYS + "v1:inbox-start", peer, fields.get(1));
            redis.command("HSET", KEYS + "v1:inbox-bytes", peer, fields.get(2));
        }
        redis.list("KEYS", KEYS + "v1:peer[^s]*").forEach(key -> redis.command("DEL", key));
        redis.command("DEL", KEYS + "v1:mail", KEYS + "v1:hosted");
        redis.command("SET", KEYS + "format", 1);

        mail = new MailScripts(redis);

        assertThat(mail.countedBytes()).isEqualTo(counted);
        mail.acknowledgeAll("Ann", "");
        assertThat(mail.countedBytes()).isEqualTo(2 * 400 + 125);
        mail.remove("Ben");
        assertThat(mail.countedBytes()).isZero();
    }

    private record Stored(String sender, String target, String prefix, int bytes) {}

    @Test
    void theTalliesAlwaysEqualTheMailThatIsThere() {
        var random = new Random(1);
        List<Stored> stored = new ArrayList<>();
        mail.setCaps(20, 20_000, 20_000, 60_000L);
        for (int step = 0; step < 500; step++) {
            String target = pick(random, "Ann", "Ben");
            String prefix = pick(random, "NOTE", "two words");
            int action = random.nextInt(20);
            if (action == 0) {
                mail.remove(target);
                mail.host(target);
                stored.removeIf(message -> message.target.equals(target));
            } else if (action < 3) {
                mail.acknowledgeAll(target, prefix);
                stored.removeIf(message -> message.target.equals(target) && message.prefix.equals(prefix));
            } else {
                var message = new Stored(pick(random, "all", "a b", SERVER), target, prefix, 1 + random.nextInt(2_000));
                long count = mail.send(message.sender, target, prefix, message.bytes, 2)
                        .stored();
                for (int i = 0; i < count; i++) {
                    stored.add(message);
                }
            }
            assertThat(talliesInRedis()).as("after step %d", step).isEqualTo(talliesOf(stored));
        }
    }

    private static Map<String, List<Integer>> talliesOf(List<Stored> stored) {
        Map<String, List<Integer>> tallies = new HashMap<>();
        for (Stored message : stored) {
            List<String> names = message.sender.equals(SERVER)
                    ? List.of("mail all")
                    : List.of("mail all", "sent " + message.sender, "shares:" + message.target + " " + message.sender);
            for (String name : names) {
                tallies.merge(
                        name, List.of(1, message.bytes), (a, b) -> List.of(a.get(0) + b.get(0), a.get(1) + b.get(1)));
            }
        }
        return tallies;
    }

    private static Map<String, List<Integer>> talliesInRedis() {
        Map<String, List<Integer>> tallies = new HashMap<>();
        List<String> hashes = new ArrayList<>(List.of("mail", "shares:Ann", "shares:Ben"));
        redis.list("KEYS", KEYS + "v1:sent:??").forEach(key -> hashes.add(key.substring(key.indexOf("sent:"))));
        for (String hash : hashes) {
            List<String> fields = redis.list("HGETALL", KEYS + "v1:" + hash);
            for (int i = 0; i < fields.size(); i += 2) {
                String[] counts = fields.get(i + 1).split(" ", 2);
                tallies.put(
                        hash.replaceAll("^sent:..", "sent") + " " + fields.get(i),
                        List.of(Integer.valueOf(counts[0]), Integer.valueOf(counts[1])));
            }
        }
        return tallies;
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
