package dev.shardwire.gateway.redis;

import static dev.shardwire.gateway.redis.Replica.idIn;
import static dev.shardwire.gateway.redis.Replica.idsIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.server.redis.Partition;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.testkit.TestCluster;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The limits hold for all partitions together, and each partition may use all that the others leave. */
class TotalsTest extends OwnRedis {
    private static final String LARGE = "x".repeat(100_000);

    private final List<String> peers =
            IntStream.range(0, 4).mapToObj(partition -> idIn(partition, 4)).toList();

    @Test
    void theCapOnPeersIsExact() {
        Replica replica = start(4, "max-hosted-peers", 3);
        peers.subList(0, 3).forEach(replica::host);

        assertThatThrownBy(() -> replica.host(peers.get(3))).hasMessageContaining("max-hosted-peers");
        assertThat(replica.host(peers.get(0), "a pest")).isFalse();

        replica.remove(peers.get(0));
        assertThat(replica.host(peers.get(3))).isTrue();
    }

    @Test
    void byDefaultPeersAndTheirIgnoreListsStopAtTheirPartOfRedis() {
        Replica replica = start(4);
        redis.command("CONFIG", "SET", "maxmemory", 10_000_000);
        String[] ignored = IntStream.range(0, 1_000)
                .mapToObj(number -> "%036d".formatted(number))
                .toArray(String[]::new);
        idsIn(0, 4).limit(29).forEach(peer -> replica.host(peer, ignored));
        await().until(() -> replica.gauge("hosted.peers") == 29);

        assertThatThrownBy(() -> replica.host(peers.get(1), ignored))
                .isInstanceOfSatisfying(
                        Refusal.class, refusal -> assertThat(refusal.code()).isEqualTo("too-many"));
        assertThat(replica.host(peers.get(1))).isTrue();

        replica.host(peers.get(0));
        await().ignoreExceptions().until(() -> !replica.host(peers.get(1), ignored));
        idsIn(0, 4).limit(29).forEach(replica::remove);
        replica.remove(peers.get(1));
        await().until(() -> replica.gauge("hosted") == 0);
    }

    @Test
    void aPlayersSentMailCountsInAllPartitions() {
        Replica replica = start(4, "inbox.max-sent-size", "1MB");
        replica.hostAll(peers);

        assertThat(sendUntilRefused(replica, "pest", peers.get(0), "max-sent-size"))
                .isEqualTo(8);
        await().until(() -> replica.gauge("mail") > 1_000_000);

        assertThat(replica.send("pest", peers.get(1), LARGE, null)).contains("max-sent-size");
        assertThat(replica.send("friend", peers.get(1), LARGE, null)).isEqualTo("delivered");
        replica.remove(peers.get(0));
        await().until(() -> replica.send("pest", peers.get(1), LARGE, null).equals("delivered"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void allMailCountsInAllPartitionsOfOneRedis(boolean isSet) {
        Replica replica = isSet ? start(4, "inbox.max-total-size", 8_000_000) : start(4);
        redis.command("CONFIG", "SET", "maxmemory", isSet ? 0 : 24_000_000);
        replica.hostAll(peers);

        // Each gets half of what is left of nine tenths, as in one partition.
        assertThat(fillInTurn(replica, peers)).containsExactly(28, 14, 7, 4);
        assertThat(replica.gauge("mail.max")).isEqualTo(8_000_000);
    }

    @Test
    @Tag("slow")
    void byDefaultEachMasterOfAClusterHasRoomForItsOwnPartitionsMail() {
        try (TestCluster cluster = TestCluster.start("--maxmemory", "24000000");
                Replica replica = new Replica(cluster.settings(), 16)) {
            replica.hostAll(IntStream.range(0, 16)
                    .mapToObj(partition -> idIn(partition, 16))
                    .toList());
            assertThat(replica.gauge("mail.max")).isEqualTo(3 * 8_000_000);

            for (TestRedis master : cluster.masters()) {
                List<String> here = master.list("KEYS", "*:peer:*").stream()
                        .map(key -> key.replaceAll(".*:peer:", ""))
                        .toList();

                assertThat(fillInTurn(replica, here.subList(0, 2))).containsExactly(28, 14);
            }
        }
    }

    @Test
    void keysCountInAllPartitions() {
        Replica replica = start(4, "max-keys", 120, "max-total-keys", 400);
        Partition second = replica.bean(Partitions.class).all().get(1);

        assertThat(keysUntilRefused(replica, "first", peers.get(0))).isEqualTo(120);
        await().until(() -> second.usedElsewhere("keys") == 120);
        assertThat(keysUntilRefused(replica, "first", peers.get(1))).isZero();

        assertThat(keysUntilRefused(replica, "second", peers.get(0))).isEqualTo(120);
        assertThat(keysUntilRefused(replica, "third", peers.get(0))).isEqualTo(100);
        await().until(() -> second.usedElsewhere("keys") == 340);
        assertThat(keysUntilRefused(replica, "fourth", peers.get(1))).isEqualTo(60);
    }

    /** Returns how many messages a new sender could store for each target, once the heartbeats showed the earlier ones. */
    private static List<Integer> fillInTurn(Replica replica, List<String> targets) {
        List<Integer> stored = new ArrayList<>();
        for (String target : targets) {
            long before = replica.gauge("mail");
            int count = sendUntilRefused(replica, "sender to " + target, target, "max-total-size");
            await().until(() -> replica.gauge("mail") - before >= 125_000L * count);
            stored.add(count);
        }
        return stored;
    }

    private static int sendUntilRefused(Replica replica, String sender, String target, String setting) {
        for (int sent = 0; ; sent++) {
            String outcome = replica.send(sender, target, LARGE, null);
            if (!outcome.equals("delivered")) {
                assertThat(outcome).contains("inbox-full", setting);
                return sent;
            }
        }
    }

    private static long keysUntilRefused(Replica replica, String sender, String target) {
        return IntStream.range(0, 1_000)
                .takeWhile(number -> replica.write(sender, target, target + number))
                .count();
    }
}
