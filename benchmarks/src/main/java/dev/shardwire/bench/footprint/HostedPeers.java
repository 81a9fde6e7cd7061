package dev.shardwire.bench.footprint;

import static dev.shardwire.bench.measure.Benchmark.Rank.SLOW;

import dev.shardwire.bench.measure.Benchmark;
import dev.shardwire.bench.measure.Measurement;
import dev.shardwire.bench.measure.Once;
import dev.shardwire.bench.measure.Processes;
import dev.shardwire.bench.measure.Unit;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestRedis;
import java.util.ArrayList;
import java.util.List;

/** A gateway's start and heap with a million hosted peers, against a thousand. */
public final class HostedPeers {
    private static final int STARTS = 3;
    private static final int PEERS_IN_SCRIPT = 1_000;

    /** Stores them in format 2 for the first start to migrate, since hosting a million one by one takes minutes. */
    private static final String STORE_PEERS = """
            for number = ARGV[1], ARGV[1] + ARGV[2] - 1 do
              local id = string.format('player-%07d-Realm', number)
              redis.call('HSET', 'shardwire:{gateway}:v1:peers', id, 'default')
              redis.call('HSET', 'shardwire:{gateway}:v1:inbox-start', id, string.format('000000000001-00000000-%012x', number))
            end""";

    private record Figures(Measurement startSeconds, Measurement heapMegabytes) {}

    public List<Benchmark> all() {
        var million = new Once<>(() -> measure(1_000_000));
        var thousand = new Once<>(() -> measure(1_000));
        return List.of(
                new Benchmark(
                        "hosted-start",
                        SLOW,
                        Unit.cost("s"),
                        0,
                        () -> million.get().startSeconds,
                        "a thousand",
                        () -> thousand.get().startSeconds),
                new Benchmark(
                        "hosted-heap",
                        SLOW,
                        Unit.cost("MB"),
                        0,
                        () -> million.get().heapMegabytes,
                        "a thousand",
                        () -> thousand.get().heapMegabytes));
    }

    private static Figures measure(int peers) {
        try (Suite suite = Suite.of(1, 0, 1)) {
            TestRedis redis = suite.redis();
            redis.command("CONFIG", "SET", "appendonly", "no");
            redis.command("SET", "shardwire:{gateway}:format", 2);
            for (int first = 0; first < peers; first += PEERS_IN_SCRIPT) {
                redis.command("EVAL", STORE_PEERS, 0, first, PEERS_IN_SCRIPT);
            }
            Service gateway = suite.start().gateway(0);
            List<Double> seconds = new ArrayList<>();
            List<Double> megabytes = new ArrayList<>();
            while (seconds.size() < STARTS) {
                gateway.stop();
                long startNanos = System.nanoTime();
                gateway.start();
                seconds.add((System.nanoTime() - startNanos) / 1e9);
                requireHosted(gateway, peers);
                String heap = Processes.jcmd(gateway.pid(), "GC.class_histogram");
                megabytes.add(Long.parseLong(Processes.find("^Total +\\d+ +(\\d+)", heap)) / 1e6);
            }
            return new Figures(Measurement.of(seconds), Measurement.of(megabytes));
        }
    }

    private static void requireHosted(Service gateway, int peers) {
        int listed = gateway.http()
                .get("/v1/peers?limit=1000")
                .expect(200)
                .json()
                .get("peers")
                .size();
        if (listed != 1_000 || gateway.metric("shardwire_gateway_hosted_peers") != peers) {
            throw new IllegalStateException("The gateway does not have its " + peers + " hosted peers");
        }
    }
}
