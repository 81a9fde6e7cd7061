package dev.shardwire.bench.naming;

import static dev.shardwire.bench.measure.Benchmark.Rank.HEADLINE;
import static dev.shardwire.bench.measure.Benchmark.Rank.SLOW;
import static dev.shardwire.bench.measure.Benchmark.Rank.SLOW_HEADLINE;
import static dev.shardwire.bench.measure.Meter.JVM_WARM_UP_SECONDS;
import static dev.shardwire.bench.measure.Meter.PEER_WARM_UP_SECONDS;

import dev.shardwire.bench.load.Flood;
import dev.shardwire.bench.load.Lane;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Paced;
import dev.shardwire.bench.load.Tally;
import dev.shardwire.bench.measure.Benchmark;
import dev.shardwire.bench.measure.Measurement;
import dev.shardwire.bench.measure.Meter;
import dev.shardwire.bench.measure.Once;
import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Unit;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Each benchmark is one method, run on either kind of {@link Registry}. */
public final class NamingBenchmarks {
    private static final int INSTANCES = 10_240;
    private static final int SOCKETS = 4;
    private static final int HTTP_CONNECTIONS = 64;
    private static final int WATCHERS = 1_000;
    private static final int LARGE_REGISTRY = 100_000;
    /** The most that etcd takes in one transaction. */
    private static final int BATCH = 128;
    /** Spring's HTTP stack has far more code to compile than a socket's path. */
    private static final int REST_WARM_UP_SECONDS = 30;

    private static final Unit CHANGES = Unit.perSecond("changes");

    private final Options options;
    private final Meter meter;

    public NamingBenchmarks(Options options) {
        this.options = options;
        meter = new Meter(options);
    }

    public List<Benchmark> all() {
        var socket = ours(registry -> socket(registry, JVM_WARM_UP_SECONDS, 1_024));
        var rest = ours(registry -> rest(registry, REST_WARM_UP_SECONDS));
        var watch = ours(registry -> watch(registry, JVM_WARM_UP_SECONDS));
        var large = ours(registry -> resync(registry, LARGE_REGISTRY));
        var small = ours(registry -> resync(registry, 10_000));

        var transactions = etcd(true, registry -> socket(registry, PEER_WARM_UP_SECONDS, 2_048));
        var puts = etcd(false, registry -> socket(registry, PEER_WARM_UP_SECONDS, 256));
        var gateway = etcd(false, registry -> rest(registry, PEER_WARM_UP_SECONDS));
        var watches = etcd(false, registry -> watch(registry, PEER_WARM_UP_SECONDS));

        return List.of(
                new Benchmark("naming-socket", HEADLINE, CHANGES, 1.5, socket, "etcd gRPC, transactions", transactions),
                new Benchmark("naming-socket-puts", SLOW, CHANGES, 0, socket, "etcd gRPC, single puts", puts),
                new Benchmark("naming-rest", SLOW_HEADLINE, CHANGES, 1.0, rest, "etcd's HTTP gateway", gateway),
                new Benchmark("naming-watch", HEADLINE, Unit.cost("ms p99"), 1.0, watch, "etcd watches", watches),
                new Benchmark(
                        "naming-resync", SLOW, Unit.perSecond("resyncs"), 0, large, "ours, 10,000 entries", small));
    }

    private Measurement socket(Registry registry, int warmUpSeconds, int bestInFlight) {
        int inFlight = options.inFlight(bestInFlight);
        // A fleet outnumbers its changes in flight: etcd may swap two that race for one key.
        int size = Math.max(INSTANCES / SOCKETS, inFlight);
        return changes(
                "naming-socket",
                registry,
                warmUpSeconds,
                inFlight,
                loop -> Fleet.several(SOCKETS, size, ids -> registry.socket(loop, ids)));
    }

    private Measurement rest(Registry registry, int warmUpSeconds) {
        int size = INSTANCES / HTTP_CONNECTIONS;
        return changes(
                "naming-rest",
                registry,
                warmUpSeconds,
                1,
                loop -> Fleet.several(HTTP_CONNECTIONS, size, ids -> registry.rest(loop, ids)));
    }

    private Measurement changes(
            String name, Registry registry, int warmUpSeconds, int inFlight, Function<Loop, List<Fleet>> connect) {
        try (var loop = new Loop()) {
            List<Fleet> fleets = connect.apply(loop);
            var flood = new Flood(Fleet.lanes(fleets), inFlight, BATCH);
            Measurement measurement = meter.measure(name, registry.servers(), warmUpSeconds, loop, flood);
            Map<String, Long> stored = registry.storedChanges();
            fleets.forEach(fleet -> fleet.check(stored));
            return measurement;
        }
    }

    private Measurement watch(Registry registry, int warmUpSeconds) {
        try (var loop = new Loop()) {
            List<Tally> watchers =
                    Stream.generate(() -> registry.watch(loop)).limit(WATCHERS).toList();
            Lane writer = Fleet.several(1, 100, ids -> registry.socket(loop, ids))
                    .get(0)
                    .lane();
            var lane = new Lane((first, count) -> writer.send(count), watchers, List.of());
            var paced = Paced.lastDelivery(lane, Duration.ofMillis(5));
            return meter.measure("naming-watch", registry.servers(), warmUpSeconds, loop, paced);
        }
    }

    private Measurement resync(OurRegistry registry, int entries) {
        int size = 1_000;
        try (var loop = new Loop()) {
            List<Lane> writers = Fleet.lanes(Fleet.several(entries / size, size, ids -> registry.socket(loop, ids)));
            // As many changes for either size, so that both JVMs have come equally far in compiling.
            new Flood(writers, BATCH, BATCH).sendEach(loop, LARGE_REGISTRY / writers.size());
            var flood = new Flood(List.of(registry.resyncs(loop, writers.get(0), 10)), 1, 1);
            return meter.measure("naming-resync-" + entries, registry.servers(), JVM_WARM_UP_SECONDS / 2, loop, flood);
        }
    }

    private Supplier<Measurement> ours(Function<OurRegistry, Measurement> run) {
        return new Once<>(() -> {
            try (var registry = new OurRegistry(options)) {
                return run.apply(registry);
            }
        });
    }

    private static Supplier<Measurement> etcd(boolean transactions, Function<Registry, Measurement> run) {
        return () -> {
            try (var registry = new EtcdRegistry(transactions)) {
                return run.apply(registry);
            }
        };
    }
}
