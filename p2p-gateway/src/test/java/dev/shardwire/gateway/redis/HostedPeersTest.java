package dev.shardwire.gateway.redis;

import static dev.shardwire.gateway.redis.Replica.idIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.gateway.delivery.ThrottleMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HostedPeersTest extends OwnRedis {
    private static final String KEYS = "shardwire:{gateway}:v1:";

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void pagesShowEachPeerOnceAndInOrderWhilePeersComeAndGo(int partitions) {
        Replica replica = start(partitions);
        var random = new Random(partitions);
        // The last two sort one way in UTF-16, and the other way in Redis.
        List<String> letters = List.of("a", "b", " ", "é", "\uFFE5", "\uD83D\uDE00");
        TreeSet<String> hosted = new TreeSet<>(HostedList.ID_ORDER);
        while (hosted.size() < 1_500) {
            hosted.add(random.ints(1 + random.nextInt(6), 0, letters.size())
                    .mapToObj(letters::get)
                    .collect(Collectors.joining()));
        }
        List<String> shuffled = new ArrayList<>(hosted);
        Collections.shuffle(shuffled, random);
        replica.hostAll(shuffled);
        assertThat(replica.list("", 10_000)).containsExactlyElementsOf(hosted);

        // A long run, so that whole ranges go.
        List<String> removed = hosted.stream().limit(600).toList();
        removed.forEach(replica::remove);
        removed.forEach(hosted::remove);
        replica.host(removed.get(7));
        hosted.add(removed.get(7));

        for (int page = 0; page < 30; page++) {
            String after = shuffled.get(page);
            int size = 1 + random.nextInt(400);
            assertThat(replica.list(after, size))
                    .isEqualTo(hosted.tailSet(after, false).stream().limit(size).toList());
        }
        await().until(() -> replica.gauge("hosted.peers") == hosted.size());
    }

    @Test
    void peersAreCountedAtWhatTheyTakeOfRedisAndNoKeyGrowsWithThem() {
        Replica replica = start(1);
        replica.hostAll(IntStream.range(0, 2_000)
                .mapToObj(number -> new UUID(number * 7919L, number).toString())
                .toList());

        List<Long> sizes = redis.list("KEYS", KEYS + "peer*").stream()
                .map(key -> redis.number("MEMORY", "USAGE", key, "SAMPLES", 0))
                .toList();
        long taken = sizes.stream().mapToLong(size -> size).sum();

        assertThat(sizes).allMatch(size -> size < 10_000);
        await().untilAsserted(() -> assertThat(replica.gauge("hosted")).isBetween(taken, taken * 3 / 2));
    }

    @Test
    void aGatewayRemembersOnlyThePeersThatItAskedForAndHearsOfTheirChanges() {
        Replica one = start(4);
        Replica other = start(4);
        assertThat(one.lookUp("Ann").isHosted()).isFalse();

        other.host("Ben");
        other.host("Ann");
        await().until(() -> one.known("Ann").orElseThrow().isHosted());
        assertThat(one.known("Ben")).isEmpty();

        other.remove("Ann");
        await().until(() -> !one.known("Ann").orElseThrow().isHosted());
    }

    @Test
    void afterALossHeldPeersAreReadAgainAndOthersForgotten() {
        Replica replica = start(4);
        replica.hostAll(List.of("connected", "remembered"));
        replica.call(() ->
                CompletableFuture.runAsync(() -> replica.bean(HostingView.class).hold("connected"), Runnable::run));
        replica.lookUp("connected");
        replica.lookUp("remembered");

        redis.empty();

        await().until(() -> !replica.known("connected").orElseThrow().isHosted());
        await().until(() -> replica.known("remembered").isEmpty());
    }

    @Test
    void peersAndSentMailOfFormat2AreAllThere() {
        redis.command("SET", "shardwire:{gateway}:format", 2);
        redis.command("HSET", KEYS + "meta", "epoch", "000000000001-00000000");
        redis.command("EVAL", """
                for number = 1000, 3499 do
                  redis.call('HSET', ARGV[1] .. 'peers', 'peer ' .. number, 'wow')
                  redis.call('HSET', ARGV[1] .. 'inbox-start', 'peer ' .. number, '0-' .. number)
                end""", 0, KEYS);
        redis.command("HSET", KEYS + "mail", "all", "9 800000", "by pest", "8 800000", "by all", "1 0");

        Replica replica = start(4, "inbox.max-sent-size", "1MB");

        assertThat(replica.list("", 10_000))
                .isEqualTo(IntStream.range(1000, 3500)
                        .mapToObj(number -> "peer " + number)
                        .toList());
        assertThat(replica.lookUp("peer 3499").throttle()).isEqualTo(ThrottleMode.WOW);
        assertThat(replica.read("peer 2000", null).cursor().position()).isEqualTo("0-2000");
        assertThat(replica.gauge("hosted.peers")).isEqualTo(2_500);
        assertThat(redis.list("HGETALL", KEYS + "mail")).containsExactly("all", "9 800000");
        assertThat(redis.number("EXISTS", KEYS + "peers", KEYS + "inbox-start")).isZero();
        replica.host(idIn(1, 4));
        for (String target : List.of("peer 1000", idIn(1, 4))) {
            assertThat(replica.send("pest", target, "x".repeat(100_000), null)).contains("max-sent-size");
        }
    }
}
