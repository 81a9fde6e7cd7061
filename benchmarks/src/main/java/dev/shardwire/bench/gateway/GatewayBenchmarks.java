package dev.shardwire.bench.gateway;

import static dev.shardwire.bench.measure.Benchmark.Rank.HEADLINE;
import static dev.shardwire.bench.measure.Meter.PEER_WARM_UP_SECONDS;

import dev.shardwire.bench.load.Bytes;
import dev.shardwire.bench.load.Flood;
import dev.shardwire.bench.load.Lane;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Payloads;
import dev.shardwire.bench.load.Scan;
import dev.shardwire.bench.load.Sender;
import dev.shardwire.bench.load.Tally;
import dev.shardwire.bench.measure.Benchmark;
import dev.shardwire.bench.measure.Measurement;
import dev.shardwire.bench.measure.Meter;
import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Unit;
import dev.shardwire.bench.nats.Nats;
import dev.shardwire.bench.ours.Deployment;
import dev.shardwire.bench.ours.FrameSocket;
import dev.shardwire.testkit.Jar;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Pairs of peers, each peer on a socket of its own; and the codec by itself. */
public final class GatewayBenchmarks {
    private static final int PAIRS = 100;
    private static final int BATCH = 32;
    /** The compiler shares the cores with the load, and is still busy after the usual time. */
    private static final int WARM_UP_SECONDS = 10;
    /** Each pair has its own range of numbers, so that a value which reaches the wrong peer fails the check. */
    private static final long NUMBERS_EACH = 100_000_000;

    private final Options options;
    private final Meter meter;
    private final Payloads profiles = Payloads.profiles();

    public GatewayBenchmarks(Options options) {
        this.options = options;
        meter = new Meter(options);
    }

    public List<Benchmark> all() {
        var codec = new CodecRunner(options);
        return List.of(
                new Benchmark(
                        "gateway-objects",
                        HEADLINE,
                        Unit.perSecond("values"),
                        0.5,
                        this::ours,
                        "NATS request and reply",
                        this::nats),
                new Benchmark(
                        "gateway-codec",
                        HEADLINE,
                        Unit.perSecond("round trips"),
                        0.5,
                        codec::layers,
                        "Jackson's tree",
                        codec::jackson));
    }

    private Measurement ours() {
        try (var deployment = new Deployment(options, Jar.GATEWAY, Jar.NAMING);
                var loop = new Loop()) {
            deployment.set("shardwire.gateway.throttle.bytes-per-second", 0).start();
            int port = deployment.service(Jar.GATEWAY).port();
            Flood flood = flood(32, pair -> ourPair(loop, port, pair));
            return meter.measure("gateway-objects", deployment, WARM_UP_SECONDS, loop, flood);
        }
    }

    private Measurement nats() {
        try (var nats = new Nats();
                var loop = new Loop()) {
            return meter.measure(
                    "nats", nats, PEER_WARM_UP_SECONDS, loop, flood(1_024, pair -> natsPair(loop, nats, pair)));
        }
    }

    private Flood flood(int inFlight, IntFunction<Lane> pair) {
        return new Flood(IntStream.range(0, PAIRS).mapToObj(pair).toList(), options.inFlight(inFlight), BATCH);
    }

    private Lane ourPair(Loop loop, int port, int pair) {
        long base = pair * NUMBERS_EACH;
        var deliveries = new Tally(base);
        FrameSocket receiver = new FrameSocket(loop, port, "/v1/ws?batch=true&listen=profile&peer=to-" + pair)
                .receive("object", profiles, deliveries);
        var socket = new FrameSocket(loop, port, "/v1/ws?batch=true&peer=from-" + pair);
        loop.await("the gateway to take a pair", () -> receiver.isReady() && socket.isReady());

        byte[] head = Bytes.of("\"target\":\"to-" + pair + "\",\"prefix\":\"profile\",\"data\":");
        Sender sender = socket.sender("send", true, (number, frame) -> {
            profiles.write(base + number, frame.add(head));
            frame.addByte('}');
        });
        return new Lane(sender, List.of(socket.oks()), List.of(deliveries));
    }

    /** One reply subject for all of a pair's requests: a new one for each would defeat the server's cache. */
    private Lane natsPair(Loop loop, Nats nats, int pair) {
        long base = pair * NUMBERS_EACH;
        var deliveries = new Tally(base);
        nats.connect(loop).serve("to." + pair, "from." + pair, (request, from, to, reply) -> {
            reply.addDecimal(deliveries.count());
            profiles.check(request, from, to, deliveries);
        });
        var replies = new Tally();
        Sender publisher = nats.connect(loop)
                .subscribe("from." + pair, (bytes, from, to) -> replies.arrived(Scan.decimal(bytes, from, to)))
                .publisher("to." + pair + " from." + pair, profiles);
        return new Lane((first, count) -> publisher.send(base + first, count), List.of(replies), List.of(deliveries));
    }
}
