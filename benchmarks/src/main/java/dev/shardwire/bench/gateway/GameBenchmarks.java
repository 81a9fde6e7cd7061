package dev.shardwire.bench.gateway;

import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.measure.Benchmark;
import dev.shardwire.bench.measure.Measurement;
import dev.shardwire.bench.measure.Meter;
import dev.shardwire.bench.measure.Once;
import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Unit;
import dev.shardwire.bench.ours.Deployment;
import dev.shardwire.bench.ours.OneRedis;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A {@link Game} in token mode, on one replica of each service with their default settings. */
public final class GameBenchmarks {
    private static final double LIMIT_MILLIS = 50;
    private static final int WARM_UP_SECONDS = 15;
    private static final Pattern USED_MEMORY = Pattern.compile("used_memory:(\\d+)");

    /** The naming service's log is left out, as it takes that service's heartbeats whether or not anybody plays. */
    private static final String DATA_BYTES = """
            local bytes = 0
            for _, key in ipairs(redis.call('KEYS', '*')) do
              if not key:find('{naming}:v1:log', 1, true) then
                bytes = bytes + redis.call('MEMORY', 'USAGE', key, 'SAMPLES', 0)
              end
            end
            return bytes
            """;

    private final Options options;

    private record Stored(long bytes, long dataBytes, long keys) {
        static Stored in(OneRedis redis) {
            MatchResult used = USED_MEMORY
                    .matcher(redis.ask("INFO", "memory"))
                    .results()
                    .findFirst()
                    .orElseThrow();
            return new Stored(
                    Long.parseLong(used.group(1)),
                    Long.parseLong(redis.ask("EVAL", DATA_BYTES, "0")),
                    Long.parseLong(redis.ask("DBSIZE")));
        }
    }

    private record Figures(Measurement updates, Measurement calls, Stored before, Stored after) {}

    public GameBenchmarks(Options options) {
        this.options = options;
    }

    public List<Benchmark> all() {
        var run = new Once<>(this::measure);
        return List.of(
                delay("updates", () -> run.get().updates()),
                delay("calls", () -> run.get().calls()),
                growth("redis-memory", "bytes", run, Stored::bytes),
                growth("redis-data", "bytes", run, Stored::dataBytes),
                growth("redis-keys", "keys", run, Stored::keys));
    }

    private static Benchmark delay(String name, Supplier<Measurement> ours) {
        return new Benchmark(
                "gateway-game-" + name,
                Benchmark.Rank.SLOW,
                Unit.cost("ms, p99"),
                1.0,
                ours,
                "the limit",
                () -> only(LIMIT_MILLIS));
    }

    private static Benchmark growth(String name, String unit, Supplier<Figures> run, ToLongFunction<Stored> figure) {
        return new Benchmark(
                "gateway-game-" + name,
                Benchmark.Rank.SLOW,
                Unit.cost(unit),
                1.0,
                () -> only((double) figure.applyAsLong(run.get().after())),
                "before the windows",
                () -> only((double) figure.applyAsLong(run.get().before())));
    }

    private static Measurement only(double figure) {
        return Measurement.of(List.of(figure));
    }

    private Figures measure() {
        var redis = new OneRedis();
        try (var deployment = new Deployment(options, redis, Jar.GATEWAY, Jar.BUS, Jar.NAMING);
                var loop = new Loop()) {
            Tokens tokens = Tokens.withRandomSecret();
            deployment.tokenMode(tokens).start().service(Jar.GATEWAY).awaitConnected();
            // Redis allocates a histogram for each command at its first use, also for those that measure it.
            Stored.in(redis);
            List<Stored> before = new ArrayList<>();
            var game = new Game(loop, deployment, tokens, () -> before.add(Stored.in(redis)));
            Measurement run = new Meter(options).measure("gateway-game", deployment, WARM_UP_SECONDS, loop, game);
            Stored after = Stored.in(redis);
            System.out.printf(
                    Locale.ROOT,
                    "  Redis grew by %,d bytes, its data by %,d bytes and %,d keys%n",
                    after.bytes - before.get(0).bytes,
                    after.dataBytes - before.get(0).dataBytes,
                    after.keys - before.get(0).keys);
            return new Figures(run, Measurement.of(game.callFigures()), before.get(0), after);
        }
    }
}
