package dev.shardwire.bench.bus;

import dev.shardwire.bench.load.Bytes;
import dev.shardwire.bench.load.Lane;
import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Payloads;
import dev.shardwire.bench.load.Scan;
import dev.shardwire.bench.load.Tally;
import dev.shardwire.bench.nats.Nats;
import dev.shardwire.bench.nats.NatsSocket;
import java.util.List;
import java.util.stream.Stream;

/** One publisher and its subscribers on NATS, each on a socket of its own. */
final class NatsScenes {
    private static final byte[] SEQUENCE = Bytes.of("\"seq\":");

    private final Payloads events = Payloads.events();
    private final Loop loop;
    private final Nats nats;

    NatsScenes(Loop loop, Nats nats) {
        this.loop = loop;
        this.nats = nats;
    }

    Lane core(int subscribers) {
        List<Tally> deliveries = Stream.generate(() -> subscribe(RouterScenes.TOPIC))
                .limit(subscribers)
                .toList();
        return new Lane(nats.connect(loop).publisher(RouterScenes.TOPIC, events), deliveries, List.of());
    }

    /**
     * The cheapest JetStream that does our job: every publish is acknowledged, and the subscriber acknowledges nothing,
     * since it could resume by sequence number as ours does by cursor. The stream has no limit, so it never trims.
     */
    Lane jetStream() {
        NatsSocket admin = nats.connect(loop);
        admin.jetStream(
                "STREAM.CREATE.S",
                "{\"name\":\"S\",\"subjects\":[\"" + RouterScenes.TOPIC + "\"],\"storage\":\"file\"}");
        Tally deliveries = subscribe("deliveries");
        admin.jetStream("CONSUMER.CREATE.S", """
                {"stream_name":"S","config":{"deliver_subject":"deliveries","ack_policy":"none","mem_storage":true}}""");

        var acknowledgements = new Tally(1);
        NatsSocket publisher = nats.connect(loop).subscribe("acks", (bytes, from, to) -> {
            int sequence = Scan.after(bytes, from, to, SEQUENCE);
            if (sequence < 0) {
                throw Scan.unexpected("JetStream refused a publish", bytes, from, to);
            }
            acknowledgements.arrived(Scan.decimal(bytes, sequence, to));
        });
        return new Lane(
                publisher.publisher(RouterScenes.TOPIC + " acks", events),
                List.of(deliveries),
                List.of(acknowledgements));
    }

    private Tally subscribe(String subject) {
        var tally = new Tally();
        nats.connect(loop).subscribe(subject, (bytes, from, to) -> events.check(bytes, from, to, tally));
        return tally;
    }
}
