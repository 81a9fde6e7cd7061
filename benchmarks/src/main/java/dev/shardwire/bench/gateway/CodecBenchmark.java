package dev.shardwire.bench.gateway;

import dev.shardwire.bench.load.Bytes;
import dev.shardwire.bench.load.Payloads;
import dev.shardwire.gateway.message.MessageIds;
import dev.shardwire.gateway.message.Serialized;
import dev.shardwire.gateway.packet.Bags;
import dev.shardwire.gateway.packet.Packet;
import dev.shardwire.gateway.packet.Packets;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.RawJson;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One profile to the wire and back, for JMH. Both sides take the same profiles in turn. */
@State(Scope.Thread)
public class CodecBenchmark {
    private static final int PROFILES = 128;
    private static final int MAX_BYTES = Limits.DEFAULT.maxMessageBytes();

    private final List<Structure> structures = new ArrayList<>();
    private final List<JsonNode> trees = new ArrayList<>();
    private final JsonMapper mapper = JsonMapper.shared();
    private final StructureLayer structureLayer = new StructureLayer(Limits.DEFAULT);
    private final MessageIds ids = new MessageIds();
    private final byte[] wire = new byte[Packet.HEADER_BYTES + Packet.MAX_PIECE_BYTES];
    private final Bags bags = new Bags(
            new Bags.Caps(1, MAX_BYTES, MAX_BYTES, Duration.ofMinutes(1)),
            Serialized::isOpenedBy,
            (address, refusal) -> {
                throw refusal;
            });
    private int next;

    @Setup
    public void prepare() {
        Payloads profiles = Payloads.profiles();
        for (int i = 0; i < PROFILES; i++) {
            var profile = new Bytes();
            profiles.write(i, profile);
            byte[] json = Arrays.copyOf(profile.array(), profile.size());
            structures.add(new Structure("profile", new RawJson(json)));
            trees.add(mapper.readTree(json));
        }
        for (JsonNode sent : trees) {
            if (!mapper.readTree(layers().data().bytes()).equals(sent)) {
                throw new IllegalStateException("A profile came back changed: " + sent);
            }
        }
    }

    /** Every packet is written out, read back and bagged, as between two peers that run the layers. */
    @Benchmark
    public Structure layers() {
        int id = ids.next();
        Packets sent = structureLayer.wrap(structures.get(turn())).cut(id);
        Packets received = null;
        for (int i = 0; i < sent.packetCount(); i++) {
            Packet packet = sent.get(i);
            packet.writeTo(wire, 0);
            received = bags.add("target", Packet.parse(wire, 0, packet.size()), 0);
        }

        return structureLayer.unwrap(Serialized.join(Objects.requireNonNull(received)));
    }

    @Benchmark
    public JsonNode jackson() {
        return mapper.readTree(mapper.writeValueAsBytes(trees.get(turn())));
    }

    private int turn() {
        int turn = next;
        next = (next + 1) % PROFILES;
        return turn;
    }
}
