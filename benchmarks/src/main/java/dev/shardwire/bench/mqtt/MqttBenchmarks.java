package dev.shardwire.bench.mqtt;

import static dev.shardwire.bench.measure.Benchmark.Rank.HEADLINE;
import static dev.shardwire.bench.measure.Meter.JVM_WARM_UP_SECONDS;
import static dev.shardwire.bench.measure.Meter.PEER_WARM_UP_SECONDS;

import dev.shardwire.bench.load.Flood;
import dev.shardwire.bench.load.Lane;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Payloads;
import dev.shardwire.bench.load.Tally;
import dev.shardwire.bench.measure.Benchmark;
import dev.shardwire.bench.measure.Measurement;
import dev.shardwire.bench.measure.Meter;
import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Unit;
import dev.shardwire.bench.ours.Deployment;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import java.util.List;
import java.util.stream.IntStream;

/** One publisher and its subscribers, each on a socket of its own. Both brokers get the same bytes. */
public final class MqttBenchmarks {
    private static final int BATCH = 256;
    private static final int PAIR_WARM_UP_SECONDS = 16;
    private static final Scene FAN_OUT = new Scene("mqtt-fanout", 0, 100);
    private static final Scene PAIR = new Scene("mqtt-pair", 1, 1);

    private final Options options;
    private final Meter meter;

    private record Scene(String name, int qos, int subscribers) {}

    public MqttBenchmarks(Options options) {
        this.options = options;
        meter = new Meter(options);
    }

    /** Mosquitto has the windows at which it was fastest. */
    public List<Benchmark> all() {
        return List.of(
                new Benchmark(
                        FAN_OUT.name(),
                        HEADLINE,
                        Unit.perSecond("deliveries"),
                        3.0,
                        () -> ours(FAN_OUT, JVM_WARM_UP_SECONDS, 2_048),
                        "Mosquitto",
                        () -> mosquitto(FAN_OUT, 2_048)),
                new Benchmark(
                        PAIR.name(),
                        HEADLINE,
                        Unit.perSecond("messages"),
                        3.0,
                        () -> ours(PAIR, PAIR_WARM_UP_SECONDS, 8_192),
                        "Mosquitto with persistence",
                        () -> mosquitto(PAIR, 2_048)));
    }

    private Measurement ours(Scene scene, int warmUpSeconds, int inFlight) {
        try (var deployment = new Deployment(options, Jar.BUS);
                var loop = new Loop()) {
            Service router = deployment.service(Jar.BUS).mqtt();
            deployment.start();
            Flood flood = flood(loop, router.mqttPort(), scene, inFlight);
            return meter.measure(scene.name(), deployment, warmUpSeconds, loop, flood);
        }
    }

    private Measurement mosquitto(Scene scene, int inFlight) {
        try (var mosquitto = new Mosquitto(scene.qos() > 0);
                var loop = new Loop()) {
            Flood flood = flood(loop, mosquitto.port(), scene, inFlight);
            return meter.measure("mosquitto", mosquitto, PEER_WARM_UP_SECONDS, loop, flood);
        }
    }

    private Flood flood(Loop loop, int port, Scene scene, int inFlight) {
        Payloads events = Payloads.events();
        List<Tally> deliveries = IntStream.range(0, scene.subscribers())
                .mapToObj(i -> new MqttSocket(loop, port, events, scene.qos())
                        .connect("subscriber" + i)
                        .subscribe()
                        .deliveries)
                .toList();
        MqttSocket publisher = new MqttSocket(loop, port, events, scene.qos()).connect("publisher");
        List<Tally> answers = scene.qos() > 0 ? List.of(publisher.acknowledgements) : List.of();
        return new Flood(List.of(new Lane(publisher::publish, deliveries, answers)), options.inFlight(inFlight), BATCH);
    }
}
