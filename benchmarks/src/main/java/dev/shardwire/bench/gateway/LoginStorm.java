package dev.shardwire.bench.gateway;

import static dev.shardwire.bench.measure.Benchmark.Rank.SLOW;

import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Paced;
import dev.shardwire.bench.measure.Benchmark;
import dev.shardwire.bench.measure.Measurement;
import dev.shardwire.bench.measure.Once;
import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Recording;
import dev.shardwire.bench.measure.Unit;
import dev.shardwire.bench.ours.Deployment;
import dev.shardwire.bench.ours.FrameSocket;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Tokens;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** What connected players feel while a crowd logs in at once to a gateway that has just started, and leaves at once. */
public final class LoginStorm {
    private static final int CROWD = 10_000;
    private static final double LIMIT_MILLIS = 500;
    /** After this, the JavaScript client gives a dial up and makes another. */
    private static final double DIAL_SECONDS = 10;

    private static final Duration WARM_UP = Duration.ofSeconds(2);
    private static final Duration POLL = Duration.ofMillis(250);

    private final Options options;
    private final Tokens tokens = Tokens.withRandomSecret();

    private record Figures(double worstMillis, double p99Millis, double loginSeconds, double worstLeavingMillis) {}

    public LoginStorm(Options options) {
        this.options = options;
    }

    public List<Benchmark> all() {
        var run = new Once<>(this::measure);
        return List.of(
                line("worst", "ms, worst", () -> run.get().worstMillis(), "the limit", LIMIT_MILLIS),
                line("p99", "ms, p99", () -> run.get().p99Millis(), "the limit", LIMIT_MILLIS),
                line("time", "s for all", () -> run.get().loginSeconds(), "a dial's deadline", DIAL_SECONDS),
                line("leaving", "ms, worst", () -> run.get().worstLeavingMillis(), "the limit", LIMIT_MILLIS));
    }

    private static Benchmark line(String name, String unit, DoubleSupplier ours, String limitName, double limit) {
        return new Benchmark(
                "gateway-logins-" + name,
                SLOW,
                Unit.cost(unit),
                1.0,
                () -> Measurement.of(List.of(ours.getAsDouble())),
                limitName,
                () -> Measurement.of(List.of(limit)));
    }

    private Figures measure() {
        try (var deployment = new Deployment(options, Jar.GATEWAY, Jar.NAMING);
                var playersLoop = new Loop();
                var crowdLoop = new Loop()) {
            deployment.tokenMode(tokens).set("shardwire.gateway.throttle.bytes-per-second", 0);
            Service gateway = deployment.start().service(Jar.GATEWAY);
            Http naming = deployment.service(Jar.NAMING).http().token(tokens.admin());
            playersLoop.await(
                    "the gateway to register",
                    () -> !naming.get("/v1/services/p2p-gateway")
                            .json()
                            .path("instances")
                            .isEmpty());
            List<String> crowd =
                    IntStream.range(0, CROWD).mapToObj(i -> path("player-" + i)).toList();
            var play = new RoundTrips(playersLoop, name -> new FrameSocket(playersLoop, gateway.port(), path(name)));
            int players = connectedPeers(gateway);
            Recording recording = options.jfr() ? Recording.start(gateway.pid(), "gateway-logins") : null;
            during(play, "the warm-up", () -> LockSupport.parkNanos(WARM_UP.toNanos()));

            Instant start = Instant.now();
            long[] arriving = during(play, "the crowd to log in", () -> logIn(crowdLoop, gateway, crowd));
            double loginSeconds = Duration.between(start, Instant.now()).toMillis() / 1e3;
            if (connectedPeers(gateway) != players + CROWD) {
                throw new IllegalStateException("The gateway has lost some of the crowd");
            }

            long[] leaving = during(play, "the crowd to be gone", () -> {
                crowdLoop.close();
                do {
                    LockSupport.parkNanos(POLL.toNanos());
                } while (connectedPeers(gateway) > players);
            });
            if (recording != null) {
                System.out.println(recording.finish(start));
            }
            double p99Millis = Paced.percentile99(LongStream.of(arriving)) / 1e6;
            return new Figures(worstMillis(arriving), p99Millis, loginSeconds, worstMillis(leaving));
        }
    }

    /** The crowd has a thread of its own, or the players' round trips would include the generator's work for it. */
    private static long[] during(RoundTrips play, String what, Runnable crowdWork) {
        var work = CompletableFuture.runAsync(crowdWork);
        long[] tripsNanos = play.playUntil(what, work::isDone);
        work.join();
        return tripsNanos;
    }

    /** No player dials twice: a refusal, an error or a close fails the run. */
    private static void logIn(Loop loop, Service gateway, List<String> paths) {
        List<FrameSocket> sockets = paths.stream()
                .map(path -> new FrameSocket(loop, gateway.port(), path))
                .toList();
        sockets.forEach(socket -> loop.await("a player to be ready", socket::isReady));
    }

    /** As the JavaScript client dials, whose session costs the gateway a lookup. */
    private String path(String player) {
        return "/v1/ws?batch=true&listen=profile&attempt=1&session=" + player + "&access_token="
                + tokens.mint(player, "peer");
    }

    private static int connectedPeers(Service gateway) {
        return (int) gateway.metric("shardwire_gateway_connected_peers");
    }

    private static double worstMillis(long[] tripsNanos) {
        return LongStream.of(tripsNanos).max().orElseThrow() / 1e6;
    }
}
