package dev.shardwire.system.gateway;

import static dev.shardwire.system.gateway.Peers.outcome;
import static dev.shardwire.system.gateway.Peers.sendFrame;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.system.gateway.Peers.Hosted;
import dev.shardwire.system.gateway.Peers.ObjectPeer;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestRedis;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One of two partitions goes away, and comes back in a new epoch. */
class GatewayPartitionsIT {
    private static final String FIRST_PARTITION = "shardwire:{gateway}:";

    @AutoClose
    static final Suite suite = Suite.of(1, 0, 2)
            .set(Jar.GATEWAY, "shardwire.redis.partitions", 2)
            .start()
            .awaitRegistered();

    @RegisterExtension
    final Peers peers = new Peers();

    private final Service first = suite.gateway(0);
    private final Service second = suite.gateway(1);

    @Test
    void onlyWhatLivesInThatPartitionIsRefusedAndOnlyItsReadersGetAGap() {
        Hosted struck = hostedInFirstPartition(true);
        Hosted spared = hostedInFirstPartition(false);
        ObjectPeer struckReader = peers.object(second.http(), struck.id(), "");
        ObjectPeer sparedReader = peers.object(second.http(), spared.id(), "");
        ObjectPeer sender = peers.object(first);
        // Of each partition one that is not hosted, and that the sender's gateway has never heard of.
        List<ObjectPeer> strangers = Stream.of(true, false)
                .map(this::hostedInFirstPartition)
                .map(this::removeAndConnect)
                .toList();
        strangers.forEach(stranger -> await().until(() -> isListedAtFirst(stranger)));
        await().until(() -> isListedAtFirst(struckReader));

        // A format that no release knows shuts the gateways out of this partition alone.
        String format = suite.redis().text("SET", FIRST_PARTITION + "format", 99, "GET");
        for (Service gateway : List.of(first, second)) {
            await().until(() -> gateway.metric("shardwire_redis_partition_up", "partition", "0") == 0);
        }

        first.http().get(struck.path("/inbox")).expect(503);
        assertThat(sender.send(struck.id(), "refused")).isEqualTo("unavailable");
        assertThat(outcome(sender.socket().request(sendFrame(spared.id(), "meanwhile", "key", "k"))))
                .isEqualTo("delivered");
        assertThat(sparedReader.receive().get("data").asString()).isEqualTo("meanwhile");
        for (ObjectPeer stranger : strangers) {
            assertThat(sender.send(stranger.id(), "from a socket")).isEqualTo("delivered");
            assertThat(spared.send(stranger.id(), "posted")).isEqualTo("delivered");
            assertThat(stranger.socket().await("object", 2)).hasSize(2);
        }

        suite.redis().command("HSET", FIRST_PARTITION + "v1:meta", "replid-v" + format, "of another master");
        suite.redis().command("SET", FIRST_PARTITION + "format", format);

        await().until(() -> outcome(sender.socket().request(sendFrame(struck.id(), "again", "key", "again")))
                .equals("delivered"));
        assertThat(struckReader.socket().next().get("type").asString()).isEqualTo("gap");
        assertThat(struckReader.receive().get("data").asString()).isEqualTo("again");
        sender.send(spared.id(), "afterwards");
        assertThat(sparedReader.socket().next().path("data").asString()).isEqualTo("afterwards");
    }

    @Test
    void peersThatTwoPartitionsHaveAfterALostRemovalAreRemovedFromBoth() {
        List<String> urls =
                IntStream.range(0, 8).mapToObj(n -> "/v1/peers/twice" + n).toList();
        try (TestRedis redis = TestRedis.start();
                Service gateway = Service.of(Jar.GATEWAY).redis(redis).start()) {
            urls.forEach(url -> gateway.http().put(url, "{}").expect(201));
            Http http = gateway.set("shardwire.redis.partitions", 2).restart().http();
            copyKeys(redis, FIRST_PARTITION, "saved:");
            for (String url : urls) {
                http.delete(url).expect(204);
                http.put(url, "{}").expect(201);
            }
            copyKeys(redis, "saved:", FIRST_PARTITION);
            assertThat(redis.list("KEYS", "shardwire:*:peer:*")).hasSizeGreaterThan(urls.size());

            http = gateway.restart().http();
            for (String url : urls) {
                http.delete(url).expect(204);
                http.get(url).expect(404);
            }
        }
    }

    /** In one step, in place of all that were there. */
    private static void copyKeys(TestRedis redis, String from, String to) {
        redis.command("EVAL", """
                for _, old in ipairs(redis.call('KEYS', ARGV[2] .. '*')) do redis.call('DEL', old) end
                for _, key in ipairs(redis.call('KEYS', ARGV[1] .. '*')) do
                  redis.call('COPY', key, ARGV[2] .. string.sub(key, #ARGV[1] + 1))
                end
                """, 0, from, to);
    }

    private Hosted hostedInFirstPartition(boolean wanted) {
        return Stream.generate(() -> peers.hosted(second).via(first))
                .limit(100)
                .filter(peer ->
                        wanted == (suite.redis().number("EXISTS", FIRST_PARTITION + "v1:peer:" + peer.id()) == 1))
                .findFirst()
                .orElseThrow();
    }

    private ObjectPeer removeAndConnect(Hosted peer) {
        second.http().delete(peer.path("")).expect(204);
        return peers.object(second.http(), peer.id(), "&listen=*");
    }

    private boolean isListedAtFirst(ObjectPeer connected) {
        return first.http()
                .get("/v1/peers")
                .json()
                .get("peers")
                .valueStream()
                .anyMatch(peer -> peer.get("id").asString().equals(connected.id())
                        && peer.get("connected").asBoolean());
    }
}
