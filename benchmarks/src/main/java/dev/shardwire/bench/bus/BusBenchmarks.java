package dev.shardwire.bench.bus;

import static dev.shardwire.bench.measure.Benchmark.Rank.HEADLINE;
import static dev.shardwire.bench.measure.Benchmark.Rank.SLOW;
import static dev.shardwire.bench.measure.Benchmark.Rank.SLOW_HEADLINE;
import static dev.shardwire.bench.measure.Meter.JVM_WARM_UP_SECONDS;
import static dev.shardwire.bench.measure.Meter.PEER_WARM_UP_SECONDS;

import dev.shardwire.bench.load.Beside;
import dev.shardwire.bench.load.Flood;
import dev.shardwire.bench.load.Lane;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Paced;
import dev.shardwire.bench.load.Workload;
import dev.shardwire.bench.measure.Benchmark;
import dev.shardwire.bench.measure.Measurement;
import dev.shardwire.bench.measure.Meter;
import dev.shardwire.bench.measure.Once;
import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Unit;
import dev.shardwire.bench.nats.Nats;
import dev.shardwire.bench.ours.Deployment;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Tokens;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Each benchmark is a scene on either side, flooded or paced. */
public final class BusBenchmarks {
    static final int SUBSCRIBERS = 100;

    private static final int BATCH = 256;
    private static final int FAN_OUT_IN_FLIGHT = 2_048;
    private static final int PAIR_IN_FLIGHT = 8_192;
    private static final int PAIR_WARM_UP_SECONDS = 18;
    /** Code that runs once for each log entry is compiled only after thousands of them. */
    private static final int LATENCY_WARM_UP_SECONDS = 20;

    private static final Unit DELIVERIES = Unit.perSecond("deliveries");
    private static final Unit MESSAGES = Unit.perSecond("messages");
    private static final Unit ARRIVALS = Unit.perSecond("arrivals");
    private static final Unit P99 = Unit.cost("ms p99");

    private final Options options;
    private final Meter meter;

    public BusBenchmarks(Options options) {
        this.options = options;
        meter = new Meter(options);
    }

    public List<Benchmark> all() {
        var fanOut = router(
                "bus-fanout", false, JVM_WARM_UP_SECONDS, scenes -> flood(scenes.fanOut(true), FAN_OUT_IN_FLIGHT));
        var unbatched = router(
                "bus-fanout-unbatched",
                false,
                JVM_WARM_UP_SECONDS,
                scenes -> flood(scenes.fanOut(false), FAN_OUT_IN_FLIGHT));
        var withTokens = router(
                "bus-fanout-token", true, JVM_WARM_UP_SECONDS, scenes -> flood(scenes.fanOut(true), FAN_OUT_IN_FLIGHT));
        var pair = router("bus-pair", false, PAIR_WARM_UP_SECONDS, scenes -> flood(scenes.pair(), PAIR_IN_FLIGHT));
        var bigTree = router(
                "bus-big-tree", false, PAIR_WARM_UP_SECONDS, scenes -> flood(scenes.pairInBigTree(), PAIR_IN_FLIGHT));
        var latency = router("bus-latency", false, LATENCY_WARM_UP_SECONDS, scenes -> pacedLoad(scenes.fanOut(true)));

        var stepping = router("bus-simulation", false, PAIR_WARM_UP_SECONDS, RouterScenes::stepping);
        var calm = router("bus-calm", false, PAIR_WARM_UP_SECONDS, scenes -> pacedLoad(scenes.simulatedInstantly()));
        var neighbour = router(
                "bus-simulation-neighbour",
                false,
                PAIR_WARM_UP_SECONDS,
                scenes -> new Beside(pacedLoad(scenes.simulatedInstantly()), scenes.stepping()));
        // Each has the window at which it was fastest.
        var natsFanOut = nats(scenes -> flood(scenes.core(SUBSCRIBERS), 32_768));
        var natsPair = nats(scenes -> flood(scenes.core(1), 16_384));
        var jetStream = nats(scenes -> flood(scenes.jetStream(), 1_024));
        var natsLatency = nats(scenes -> pacedLoad(scenes.core(SUBSCRIBERS)));

        return List.of(
                new Benchmark("bus-fanout", HEADLINE, DELIVERIES, 2.0, fanOut, "core NATS", natsFanOut),
                new Benchmark("bus-fanout-unbatched", HEADLINE, DELIVERIES, 0.8, unbatched, "core NATS", natsFanOut),
                new Benchmark("bus-fanout-token", SLOW, DELIVERIES, 0, withTokens, "core NATS", natsFanOut),
                new Benchmark("bus-pair-jetstream", HEADLINE, MESSAGES, 2.0, pair, "JetStream", jetStream),
                new Benchmark("bus-pair-core", HEADLINE, MESSAGES, 0.5, pair, "core NATS", natsPair),
                new Benchmark("bus-big-tree", SLOW_HEADLINE, MESSAGES, 0.8, bigTree, "ours on 7 buses", pair),
                new Benchmark("bus-latency", HEADLINE, P99, 0.5, latency, "core NATS", natsLatency),
                new Benchmark("bus-simulation-arrivals", SLOW, ARRIVALS, 0, stepping, "ours with real data", fanOut),
                new Benchmark("bus-simulation-neighbour", SLOW, P99, 0, neighbour, "ours with no other world", calm));
    }

    private Workload flood(Lane lane, int inFlight) {
        return new Flood(List.of(lane), options.inFlight(inFlight), BATCH);
    }

    private static Workload pacedLoad(Lane lane) {
        return Paced.everyDelivery(lane, 200);
    }

    private Supplier<Measurement> router(
            String name, boolean tokenMode, int warmUpSeconds, Function<RouterScenes, Workload> scene) {
        return new Once<>(() -> {
            Tokens tokens = tokenMode ? Tokens.withRandomSecret() : null;
            try (var deployment = new Deployment(options, Jar.BUS);
                    var loop = new Loop()) {
                if (tokens != null) {
                    deployment.tokenMode(tokens);
                }
                var scenes = new RouterScenes(loop, deployment.start().service(Jar.BUS), tokens);
                return meter.measure(name, deployment, warmUpSeconds, loop, scene.apply(scenes));
            }
        });
    }

    private Supplier<Measurement> nats(Function<NatsScenes, Workload> scene) {
        return new Once<>(() -> {
            try (var nats = new Nats();
                    var loop = new Loop()) {
                return meter.measure("nats", nats, PEER_WARM_UP_SECONDS, loop, scene.apply(new NatsScenes(loop, nats)));
            }
        });
    }
}
