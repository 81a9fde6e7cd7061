package dev.shardwire.bench;

import static java.util.stream.Collectors.joining;

import dev.shardwire.bench.bus.BusBenchmarks;
import dev.shardwire.bench.bus.ClusterBenchmarks;
import dev.shardwire.bench.client.JavaClientBenchmarks;
import dev.shardwire.bench.client.NodeClientBenchmarks;
import dev.shardwire.bench.eureka.EurekaBenchmarks;
import dev.shardwire.bench.footprint.HostedPeers;
import dev.shardwire.bench.footprint.IdleSockets;
import dev.shardwire.bench.footprint.PlayerCost;
import dev.shardwire.bench.footprint.StartTime;
import dev.shardwire.bench.gateway.CrowdBenchmarks;
import dev.shardwire.bench.gateway.GameBenchmarks;
import dev.shardwire.bench.gateway.GatewayBenchmarks;
import dev.shardwire.bench.gateway.LoginStorm;
import dev.shardwire.bench.measure.Benchmark;
import dev.shardwire.bench.measure.Measurement;
import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Report;
import dev.shardwire.bench.mqtt.MqttBenchmarks;
import dev.shardwire.bench.naming.NamingBenchmarks;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs the chosen benchmarks one after another, from the folder {@code benchmarks}. */
public final class Bench {
    private Bench() {}

    public static void main(String[] arguments) {
        Options options;
        List<Benchmark> chosen;
        try {
            options = new Options(arguments);
            chosen = choose(options);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage() + " See ./dev bench --help.");
            System.exit(2);
            return;
        }
        if (options.help()) {
            System.out.println(Options.USAGE
                    + all(options).stream().map(Benchmark::name).collect(joining("\n  ", "\nNames:\n  ", "")));
            return;
        }
        System.exit(run(chosen, options) ? 0 : 1);
    }

    static List<Benchmark> choose(Options options) {
        List<Benchmark> all = all(options);
        if (options.names().isEmpty()) {
            return all.stream()
                    .filter(benchmark -> !options.quick() || benchmark.rank().isQuick())
                    .toList();
        }
        return options.names().stream()
                .flatMap(name -> named(name, all).stream())
                .distinct()
                .toList();
    }

    private static List<Benchmark> all(Options options) {
        return Stream.of(
                        new JavaClientBenchmarks(options).all(),
                        new NodeClientBenchmarks(options).all(),
                        new MqttBenchmarks(options).all(),
                        new BusBenchmarks(options).all(),
                        new NamingBenchmarks(options).all(),
                        new GatewayBenchmarks(options).all(),
                        new LoginStorm(options).all(),
                        new GameBenchmarks(options).all(),
                        new IdleSockets(options).all(),
                        new PlayerCost(options).all(),
                        new ClusterBenchmarks(options).all(),
                        new CrowdBenchmarks(options).all(),
                        new StartTime(options).all(),
                        new HostedPeers().all(),
                        new EurekaBenchmarks(options).all())
                .flatMap(List::stream)
                .toList();
    }

    /** A rate brings the delay that is taken in the same run. */
    private static List<Benchmark> named(String name, List<Benchmark> all) {
        List<Benchmark> exact = all.stream()
                .filter(each -> each.name().equals(name) || each.name().equals(name + "-delay"))
                .toList();
        List<Benchmark> family =
                all.stream().filter(each -> each.name().startsWith(name + "-")).toList();
        if (exact.isEmpty() && family.isEmpty()) {
            throw new IllegalArgumentException("There is no benchmark " + name + ".");
        }
        return exact.isEmpty() ? family : exact;
    }

    /** A benchmark that fails a check gets no figure, and the others still run. */
    private static boolean run(List<Benchmark> benchmarks, Options options) {
        long startNanos = System.nanoTime();
        var report = new Report();
        Path folder = Path.of("target");
        report.write(folder);
        List<String> failed = new ArrayList<>();
        for (Benchmark benchmark : benchmarks) {
            System.out.println("== " + benchmark.name());
            try {
                report.add(
                        benchmark,
                        options.runsOurs() ? side("ours", benchmark.ours(), benchmark) : null,
                        options.runsPeer() ? side(benchmark.peerName(), benchmark.peer(), benchmark) : null);
                report.write(folder);
            } catch (RuntimeException | AssertionError e) {
                failed.add(benchmark.name());
                System.out.println("  FAILED: " + e);
            }
        }
        System.out.println("\n" + report.table());
        System.out.println(
                "Took " + Duration.ofNanos(System.nanoTime() - startNanos).toSeconds()
                        + " s. The figures and the servers' logs are in benchmarks/target.");
        if (!failed.isEmpty()) {
            System.out.println("Failed: " + String.join(", ", failed));
        }
        return failed.isEmpty();
    }

    private static Measurement side(String name, Supplier<Measurement> run, Benchmark benchmark) {
        Measurement measurement = run.get();
        System.out.println("  " + name + ": " + Report.describe(measurement, benchmark.unit()));
        return measurement;
    }
}
