package dev.shardwire.bench.bus;

import static dev.shardwire.bench.measure.Benchmark.Rank.SLOW;
import static java.util.Objects.requireNonNull;

import dev.shardwire.bench.load.Flood;
import dev.shardwire.bench.load.Lane;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.measure.Benchmark;
import dev.shardwire.bench.measure.Measurement;
import dev.shardwire.bench.measure.Meter;
import dev.shardwire.bench.measure.Once;
import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Unit;
import dev.shardwire.bench.ours.Deployment;
import dev.shardwire.bench.ours.OneRedis;
import dev.shardwire.bench.ours.RedisCluster;
import dev.shardwire.bench.ours.RedisServers;
import dev.shardwire.testkit.Jar;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Busy worlds on one router, while a second router stands by. A small machine cannot show that more masters and routers
 * carry more, but it can show how the work is divided among them.
 */
public final class ClusterBenchmarks {
    private static final List<String> WORLDS =
            IntStream.range(0, 48).mapToObj(number -> "world-" + number).toList();

    private static final int BATCH = 64;
    private static final int IN_FLIGHT = 256;
    private static final int WARM_UP_SECONDS = 25;
    private static final Unit CPU = Unit.cost("µs a message");

    private final Options options;
    private final Meter meter;

    /** What the second router has to do with the busy worlds. */
    private enum Bystander {
        UNINTERESTED,
        /** It has a subscriber in each, whose pattern matches no message. */
        LISTENING
    }

    public ClusterBenchmarks(Options options) {
        this.options = options;
        meter = new Meter(options);
    }

    public List<Benchmark> all() {
        var cluster = new Once<>(() -> measure("cluster-worlds", new RedisCluster(), Bystander.UNINTERESTED));
        var listening = new Once<>(() -> measure("cluster-listening", new RedisCluster(), Bystander.LISTENING));
        return List.of(
                new Benchmark(
                        "cluster-worlds",
                        SLOW,
                        Unit.perSecond("messages"),
                        0,
                        cluster,
                        "ours on one Redis",
                        () -> measure("cluster-worlds-on-one", new OneRedis(), Bystander.UNINTERESTED)),
                new Benchmark(
                        "cluster-busiest-master",
                        SLOW,
                        Unit.cost("% of the CPU"),
                        1.0,
                        () -> Measurement.of(List.of(busiestMastersPercent(cluster.get()))),
                        "the limit",
                        () -> Measurement.of(List.of(45.0))),
                secondRouter("cluster-uninterested", 10.0, cluster),
                secondRouter("cluster-listening", 0, listening));
    }

    static double busiestMastersPercent(Measurement run) {
        DoubleSummaryStatistics masters = run.cpuMicros().entrySet().stream()
                .filter(process -> process.getKey().startsWith(RedisCluster.MASTER))
                .mapToDouble(Map.Entry::getValue)
                .summaryStatistics();
        return 100 * masters.getMax() / masters.getSum();
    }

    private static Benchmark secondRouter(String name, double reach, Supplier<Measurement> run) {
        return new Benchmark(
                name,
                SLOW,
                CPU,
                reach,
                () -> run.get().withSamples(cpuOfRouter(run.get(), 1)),
                "the busy router",
                () -> Measurement.of(cpuOfRouter(run.get(), 0)));
    }

    private static List<Double> cpuOfRouter(Measurement run, int replica) {
        return List.of(requireNonNull(run.cpuMicros().get(Deployment.nameOf(Jar.BUS, replica))));
    }

    private Measurement measure(String name, RedisServers redis, Bystander bystander) {
        try (var deployment = new Deployment(options, redis, Jar.BUS, Jar.BUS);
                var loop = new Loop()) {
            var busy = new RouterScenes(loop, deployment.start().service(Jar.BUS), null);
            var second = new RouterScenes(loop, deployment.replicas(Jar.BUS).get(1), null);
            List<Lane> lanes = WORLDS.stream().map(busy::pairInWorld).toList();
            if (bystander == Bystander.LISTENING) {
                WORLDS.forEach(second::listenForOtherTopic);
            }
            var flood = new Flood(lanes, options.inFlight(IN_FLIGHT), BATCH);
            Measurement measurement = meter.measure(name, deployment, WARM_UP_SECONDS, loop, flood);
            // A router that had stopped working would look the cheapest of all.
            for (int i = 0; i < WORLDS.size(); i++) {
                second.hearNextMessage(WORLDS.get(i), lanes.get(i));
            }
            return measurement;
        }
    }
}
