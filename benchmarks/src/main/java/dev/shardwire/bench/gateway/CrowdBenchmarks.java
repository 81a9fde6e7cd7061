package dev.shardwire.bench.gateway;

import static dev.shardwire.bench.measure.Benchmark.Rank.SLOW;

import dev.shardwire.bench.load.Bytes;
import dev.shardwire.bench.load.Flood;
import dev.shardwire.bench.load.Lane;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Payloads;
import dev.shardwire.bench.load.Sender;
import dev.shardwire.bench.load.Tally;
import dev.shardwire.bench.measure.Benchmark;
import dev.shardwire.bench.measure.Measurement;
import dev.shardwire.bench.measure.Meter;
import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Unit;
import dev.shardwire.bench.ours.Deployment;
import dev.shardwire.bench.ours.FrameSocket;
import dev.shardwire.bench.ours.RedisCluster;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Players as a game has them: spread over gateways on a cluster, and each sending one small message at a time. */
public final class CrowdBenchmarks {
    private static final int PAIRS = 500;
    private static final int GROUPS = 100;
    private static final int MEMBERS = 10;
    private static final int WARM_UP_SECONDS = 40;

    /** Each sender has its own range of numbers, so that a value which reaches the wrong peer fails the check. */
    private static final long NUMBERS_EACH = 10_000_000;

    private final Options options;
    private final Meter meter;
    private final Payloads events = Payloads.events();

    public CrowdBenchmarks(Options options) {
        this.options = options;
        meter = new Meter(options);
    }

    public List<Benchmark> all() {
        return List.of(line("crowd-direct", Crowd::pairs), line("crowd-groups", Crowd::groups));
    }

    private Benchmark line(String name, Function<Crowd, List<Lane>> scene) {
        Supplier<Measurement> numbered = () -> measure(name, scene, true);
        Supplier<Measurement> plain = () -> measure(name + "-plain", scene, false);
        return new Benchmark(name, SLOW, Unit.perSecond("deliveries"), 0, numbered, "ours without seq", plain);
    }

    private Measurement measure(String name, Function<Crowd, List<Lane>> scene, boolean numbered) {
        Jar[] jars = {Jar.GATEWAY, Jar.GATEWAY, Jar.BUS, Jar.NAMING};
        try (var deployment = new Deployment(options, new RedisCluster(), jars);
                var loop = new Loop()) {
            deployment.start().service(Jar.GATEWAY).awaitConnected();
            var flood = new Flood(scene.apply(new Crowd(loop, deployment, numbered)), 1, 1);
            return meter.measure(name, deployment, WARM_UP_SECONDS, loop, flood);
        }
    }

    private final class Crowd {
        private final Loop loop;
        private final Service router;
        private final List<Service> gateways;
        private final boolean numbered;

        Crowd(Loop loop, Deployment deployment, boolean numbered) {
            this.loop = loop;
            this.router = deployment.service(Jar.BUS);
            this.gateways = deployment.replicas(Jar.GATEWAY);
            this.numbered = numbered;
        }

        /** The two of a pair are on different gateways. */
        List<Lane> pairs() {
            return IntStream.range(0, PAIRS).mapToObj(this::pair).toList();
        }

        /** Each group is a world, and has members on both gateways. */
        List<Lane> groups() {
            return IntStream.range(0, GROUPS).mapToObj(this::group).toList();
        }

        private Lane pair(int pair) {
            var deliveries = new Tally(pair * NUMBERS_EACH);
            logIn("to-" + pair, pair + 1).receive("object", events, deliveries);
            return lane(pair, "to-" + pair, List.of(deliveries));
        }

        private Lane group(int group) {
            String name = "party-" + group;
            router.http().post("/v1/buses", Map.of("path", name, "world", name)).expect(201);
            List<Tally> deliveries = IntStream.range(0, MEMBERS)
                    .mapToObj(member -> join(group, name, member))
                    .toList();
            return lane(group, "/" + name, deliveries);
        }

        private Tally join(int group, String name, int member) {
            var deliveries = new Tally(group * NUMBERS_EACH);
            FrameSocket socket = logIn(name + "-member-" + member, member).receive("object", events, deliveries);
            loop.await("a join", socket.request("join", "\"bus\":\"/" + name + "\"")::isAnswered);
            return deliveries;
        }

        private Lane lane(int index, String target, List<Tally> deliveries) {
            FrameSocket socket = logIn("from-" + index, index);
            byte[] head = Bytes.of("\"target\":\"" + target + "\",\"prefix\":\"event\",\"data\":");
            Sender sender = socket.sender("send", true, (number, frame) -> {
                if (numbered) {
                    frame.add("\"seq\":").addDecimal(number + 1).addByte(',');
                }
                events.write(index * NUMBERS_EACH + number, frame.add(head));
                frame.addByte('}');
            });
            return new Lane(sender, deliveries, List.of(socket.oks()));
        }

        private FrameSocket logIn(String player, int gateway) {
            String path = "/v1/ws?batch=true&listen=event&attempt=1&session=" + player + "&peer=" + player;
            var socket = new FrameSocket(
                    loop, gateways.get(gateway % gateways.size()).port(), path);
            loop.await("a login", socket::isReady);
            return socket;
        }
    }
}
