package dev.shardwire.bench.eureka;

import static dev.shardwire.bench.measure.Benchmark.Rank.SLOW;

import dev.shardwire.bench.measure.Benchmark;
import dev.shardwire.bench.measure.Measurement;
import dev.shardwire.bench.measure.Once;
import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Unit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** How long a client's view lags behind the coming and going of single instances. */
public final class EurekaBenchmarks {
    /** Eureka evicts nobody once 15 % of its renewals are missing, so the failures must be a small share. */
    private static final int STEADY_INSTANCES = 150;

    private static final int ATTEMPTS = 5;
    private static final Duration PATIENCE = Duration.ofMinutes(8);

    private final Options options;

    private record Lags(Measurement appeared, Measurement crashed, Measurement silent) {}

    public EurekaBenchmarks(Options options) {
        this.options = options;
    }

    public List<Benchmark> all() {
        // The attempts are spread over each side's cycle: our pings, and Eureka's caches and renewals.
        var ours =
                new Once<>(() -> measure(() -> new OurDiscovery(options), Duration.ofSeconds(4), Duration.ofMillis(1)));
        var eureka = new Once<>(() -> measure(EurekaDiscovery::new, Duration.ofSeconds(30), Duration.ofMillis(100)));
        return List.of(
                benchmark("eureka-new", Lags::appeared, ours, eureka),
                benchmark("eureka-crashed", Lags::crashed, ours, eureka),
                benchmark("eureka-silent", Lags::silent, ours, eureka));
    }

    private static Benchmark benchmark(
            String name, Function<Lags, Measurement> lag, Supplier<Lags> ours, Supplier<Lags> eureka) {
        return new Benchmark(
                name, SLOW, Unit.cost("s"), 0, () -> lag.apply(ours.get()), "Eureka", () -> lag.apply(eureka.get()));
    }

    private static Lags measure(Supplier<Discovery> start, Duration cycle, Duration poll) {
        try (Discovery discovery = start.get()) {
            var watch = new Stopwatch(discovery, poll);
            watch.time(ids("steady", STEADY_INSTANCES), discovery::register, true, Duration.ZERO);

            List<String> ids = ids("instance", 2 * ATTEMPTS);
            List<Double> appeared = watch.time(ids, discovery::register, true, cycle);
            // In the reverse order, so that the instances fail at different points between two renewals.
            List<String> failing = IntStream.range(0, ids.size())
                    .mapToObj(i -> ids.get(ids.size() - 1 - i))
                    .toList();
            Consumer<String> fail = id -> {
                if (failing.indexOf(id) % 2 == 0) {
                    discovery.crash(id);
                } else {
                    discovery.silence(id);
                }
            };
            List<Double> gone = watch.time(failing, fail, false, cycle);
            return new Lags(Measurement.of(appeared), everyOther(gone, 0), everyOther(gone, 1));
        }
    }

    private static Measurement everyOther(List<Double> seconds, int first) {
        return Measurement.of(IntStream.range(0, ATTEMPTS)
                .mapToObj(i -> seconds.get(first + 2 * i))
                .toList());
    }

    private static List<String> ids(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(i -> prefix + "-" + i).toList();
    }

    private record Stopwatch(Discovery discovery, Duration poll) {
        /** Changes one instance after another, evenly over a period, and returns the seconds until each change was seen. */
        List<Double> time(List<String> ids, Consumer<String> change, boolean present, Duration period) {
            long startNanos = System.nanoTime();
            List<Long> changedAtNanos = new ArrayList<>();
            Map<String, Double> seconds = new HashMap<>();
            while (seconds.size() < ids.size()) {
                long elapsedNanos = System.nanoTime() - startNanos;
                if (elapsedNanos > PATIENCE.toNanos()) {
                    throw new IllegalStateException(
                            "Of " + ids + " the client saw only " + seconds.keySet() + " change");
                }
                int changed = changedAtNanos.size();
                if (changed < ids.size() && elapsedNanos >= period.toNanos() * changed / ids.size()) {
                    changedAtNanos.add(System.nanoTime());
                    change.accept(ids.get(changed));
                } else {
                    LockSupport.parkNanos(poll.toNanos());
                }
                Set<String> seen = discovery.seen();
                for (int i = 0; i < changedAtNanos.size(); i++) {
                    if (seen.contains(ids.get(i)) == present) {
                        seconds.putIfAbsent(ids.get(i), (System.nanoTime() - changedAtNanos.get(i)) / 1e9);
                    }
                }
            }
            return ids.stream().map(seconds::get).toList();
        }
    }
}
