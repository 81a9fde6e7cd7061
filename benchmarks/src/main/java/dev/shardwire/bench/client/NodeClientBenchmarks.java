package dev.shardwire.bench.client;

import static dev.shardwire.bench.measure.Benchmark.Rank.HEADLINE;

import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.measure.Benchmark;
import dev.shardwire.bench.measure.Measurement;
import dev.shardwire.bench.measure.Meter;
import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Servers;
import dev.shardwire.bench.measure.Unit;
import dev.shardwire.bench.nats.Nats;
import dev.shardwire.bench.ours.Deployment;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import java.util.List;

/** Pairs of JavaScript clients. Ours have every sender on one gateway, and every receiver on another. */
public final class NodeClientBenchmarks {
    private static final String NAME = "client-gateways";
    /** Two gateways are compiled at the same time, on the cores that they run on. */
    private static final int WARM_UP_SECONDS = 20;

    private static final int NODE_WARM_UP_SECONDS = 4;

    private final Options options;
    private final Meter meter;

    public NodeClientBenchmarks(Options options) {
        this.options = options;
        meter = new Meter(options);
    }

    public List<Benchmark> all() {
        return List.of(new Benchmark(
                NAME, HEADLINE, Unit.perSecond("values"), 1.0, this::ours, "NATS request and reply", this::nats));
    }

    private Measurement ours() {
        try (var deployment = new Deployment(options, Jar.GATEWAY, Jar.GATEWAY, Jar.NAMING)) {
            deployment.set("shardwire.gateway.throttle.bytes-per-second", 0).start();
            List<Service> gateways = deployment.replicas(Jar.GATEWAY);
            gateways.get(0).awaitConnected();
            return measure(
                    deployment,
                    WARM_UP_SECONDS,
                    32,
                    List.of("ours", gateways.get(0).url(), gateways.get(1).url()));
        }
    }

    private Measurement nats() {
        try (var nats = new Nats()) {
            return measure(nats, NODE_WARM_UP_SECONDS, 1_024, List.of("nats", nats.url(), nats.url()));
        }
    }

    private Measurement measure(Servers servers, int warmUpSeconds, int inFlight, List<String> side) {
        try (var loop = new Loop();
                var pairs = new NodePairs(loop, options.inFlight(inFlight), side)) {
            var withClient = new WithClient(servers, pairs.pid(), pairs.versions());
            return meter.measure(NAME, withClient, warmUpSeconds, loop, pairs);
        }
    }
}
