package dev.shardwire.bench.footprint;

import static dev.shardwire.bench.measure.Benchmark.Rank.SLOW;

import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Sender;
import dev.shardwire.bench.measure.Benchmark;
import dev.shardwire.bench.measure.Measurement;
import dev.shardwire.bench.measure.Once;
import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Processes;
import dev.shardwire.bench.measure.Unit;
import dev.shardwire.bench.ours.Deployment;
import dev.shardwire.bench.ours.FrameSocket;
import dev.shardwire.bench.ours.OneRedis;
import dev.shardwire.naming.protocol.Entry;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import tools.jackson.databind.JsonNode;

/**
 * What a connected player's registry entry costs wherever it is held. One player really logs in, and the crowd's entries
 * are copies of that one's, so that no socket is counted.
 */
public final class PlayerCost {
    private static final int PLAYERS = 100_000;
    private static final int BATCH = 1_000;
    private static final Measurement LIMIT = Measurement.of(List.of(1_000.0));

    /** Ids of 16 characters, and sessions as long as the JavaScript client's. */
    private static final String ID = "player-%09d";

    private static final String SESSION = "%024x";

    private final Options options;

    private record Bytes(long naming, long redis, long gateway) {
        Bytes minus(Bytes other) {
            return new Bytes(naming - other.naming, redis - other.redis, gateway - other.gateway);
        }
    }

    private record Costs(Bytes connected, Bytes left) {}

    public PlayerCost(Options options) {
        this.options = options;
    }

    public List<Benchmark> all() {
        var run = new Once<>(this::measure);
        return List.of(
                line("naming", () -> run.get().connected().naming()),
                line("redis", () -> run.get().connected().redis()),
                line("gateway", () -> run.get().connected().gateway()),
                line("left-naming", () -> run.get().left().naming()),
                line("left-redis", () -> run.get().left().redis()));
    }

    private static Benchmark line(String name, LongSupplier bytes) {
        return new Benchmark(
                "player-" + name,
                SLOW,
                Unit.cost("bytes a player"),
                1.0,
                () -> Measurement.of(List.of((double) bytes.getAsLong() / PLAYERS)),
                "the limit",
                () -> LIMIT);
    }

    private Costs measure() {
        var redis = new OneRedis();
        try (var deployment = new Deployment(options, redis, Jar.NAMING, Jar.GATEWAY);
                var loop = new Loop()) {
            deployment.set("shardwire.naming.peers.max-tombstones", PLAYERS);
            // A full collection would otherwise leave some dead objects in place, and they would be counted.
            deployment.jvmFlag("-XX:MarkSweepDeadRatio=0");
            deployment.jvmFlag("-XX:TieredStopAtLevel=1").start();
            Service naming = deployment.service(Jar.NAMING);
            JsonNode model = logIn(loop, deployment);
            var owner = new FrameSocket(loop, naming.port(), "/v1/ws?batch=true");
            loop.await("a session", owner.request("hello", "\"watch\":[]")::isAnswered);
            Bytes empty = held(loop, deployment, redis, 1);

            sendForEach(loop, owner, owner.sender("register", true, (number, frame) -> frame.add(copy(model, number))));
            Bytes connected = held(loop, deployment, redis, 1 + PLAYERS);

            sendForEach(
                    loop, owner, owner.sender("unregister", true, (number, frame) -> frame.add(name(number) + "}")));
            if (naming.metric("shardwire_naming_removals_total") != PLAYERS) {
                throw new IllegalStateException("Not every player has left a tombstone");
            }
            return new Costs(
                    connected.minus(empty), held(loop, deployment, redis, 1).minus(empty));
        }
    }

    /** Returns the player's entry. */
    private static JsonNode logIn(Loop loop, Deployment deployment) {
        String id = ID.formatted(PLAYERS);
        String path = "/v1/ws?peer=" + id + "&attempt=1&session=" + SESSION.formatted(PLAYERS);
        Service gateway = deployment.service(Jar.GATEWAY).awaitConnected();
        loop.await("a login", new FrameSocket(loop, gateway.port(), path)::isReady);
        return deployment
                .service(Jar.NAMING)
                .http()
                .get("/v1/services/p2p-peer/instances/" + id)
                .expect(200)
                .json();
    }

    private static String copy(JsonNode model, long number) {
        String metadata =
                model.get("metadata").toString().replace(SESSION.formatted(PLAYERS), SESSION.formatted(number));
        return name(number) + ",\"addresses\":" + model.get("addresses") + ",\"metadata\":" + metadata + "}";
    }

    private static String name(long number) {
        return "\"service\":\"p2p-peer\",\"id\":\"" + ID.formatted(number) + "\"";
    }

    private static void sendForEach(Loop loop, FrameSocket socket, Sender sender) {
        for (int first = 0; first < PLAYERS; first += BATCH) {
            sender.send(first, BATCH);
            loop.await("the registry's answers", socket::isAnswered);
        }
    }

    /** Once the gateway's view has this many players. Meanwhile the loop answers pings. */
    private static Bytes held(Loop loop, Deployment deployment, OneRedis redis, int players) {
        var bytes = CompletableFuture.supplyAsync(() -> {
            String gateway;
            // Beside the players, the view has the gateway itself.
            do {
                gateway = liveObjects(deployment.service(Jar.GATEWAY));
            } while (number("(\\d+) +\\d+ +" + Entry.class.getName() + "$", gateway) != players + 1);
            long naming = totalBytes(liveObjects(deployment.service(Jar.NAMING)));
            long stored = storedBytes(redis, "entries") + storedBytes(redis, "tombstones");
            return new Bytes(naming, stored, totalBytes(gateway));
        });
        loop.await("the gateway to know of " + players + " players", bytes::isDone);
        return bytes.join();
    }

    private static String liveObjects(Service service) {
        return Processes.jcmd(service.pid(), "GC.class_histogram");
    }

    private static long totalBytes(String histogram) {
        return number("^Total +\\d+ +(\\d+)", histogram);
    }

    /** The log is left out, as its size does not depend on the number of players. */
    private static long storedBytes(OneRedis redis, String hash) {
        String bytes = redis.ask("MEMORY", "USAGE", "shardwire:{naming}:v1:" + hash, "SAMPLES", "0");
        return bytes.isEmpty() ? 0 : Long.parseLong(bytes);
    }

    private static long number(String regex, String text) {
        return Long.parseLong(Processes.find(regex, text));
    }
}
