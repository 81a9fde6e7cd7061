package dev.shardwire.bus.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.retained.Reach;
import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.MqttFields;
import dev.shardwire.bus.simulation.SimulatedPublish;
import dev.shardwire.bus.simulation.Step;
import dev.shardwire.bus.topology.BusState;
import dev.shardwire.bus.topology.Change;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.bus.topology.WorldClock;
import dev.shardwire.bus.topology.WorldState;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes format version 3, which docs/internals/bus.md lays out and {@link Decoder} reads. */
public final class Encoder {
    private final Map<Envelope, Integer> envelopes = new HashMap<>();
    private ByteBuffer out;
    private @Nullable Envelope lastEnvelope;
    private int lastEnvelopeNumber;
    private Attributes lastAttributes = Attributes.NONE;

    private Encoder(int expectedBytes) {
        out = ByteBuffer.allocate(expectedBytes);
    }

    public static byte[] batch(Batch batch) {
        int expectedBytes = 256;
        for (LoggedMessage message : batch.messages()) {
            expectedBytes += (message.isArrival() ? 0 : message.data().length) + 3 * Integer.BYTES;
        }
        return encode(expectedBytes, encoder -> encoder.write(batch));
    }

    public static byte[] bus(BusState bus) {
        return encode(128, encoder -> encoder.write(bus));
    }

    public static byte[] world(WorldState world) {
        return encode(128, encoder -> encoder.write(world));
    }

    /** One message by itself, as a retained value or a job is stored. */
    public static byte[] message(LoggedMessage message) {
        return encode(256 + message.data().length, encoder -> encoder.write(message));
    }

    public static byte[] publish(SimulatedPublish publish) {
        return encode(512, encoder -> encoder.write(publish));
    }

    /** Bytes that may be appended to those of a simulated publish. */
    public static byte[] steps(List<Step> steps) {
        return encode(128, encoder -> steps.forEach(encoder::write));
    }

    private static byte[] encode(int expectedBytes, Consumer<Encoder> writer) {
        Encoder encoder = new Encoder(expectedBytes);
        writer.accept(encoder);
        return Arrays.copyOf(encoder.out.array(), encoder.out.position());
    }

    private void write(Batch batch) {
        room(8).putLong(batch.atMicros());
        list(batch.changes(), this::write);
        list(batch.progress(), progress -> {
            text(progress.messageId());
            list(progress.steps(), this::write);
            room(1).put((byte) (progress.landed() ? 1 : 0));
        });
        list(batch.starts(), start -> {
            room(4).putInt(start.index());
            write(start.publish());
        });
        list(batch.messages(), this::write);
        if (!batch.retained().isEmpty()) {
            room(1).put((byte) 'r');
            list(batch.retained(), change -> {
                Reach reach = change.reach();
                text(change.topic().name());
                text(reach == null ? null : reach.topId());
            });
        }
        if (!batch.queues().isEmpty()) {
            room(1).put((byte) 'q');
            list(batch.queues().opened(), queue -> text(queue.text()));
            list(batch.queues().closed(), this::text);
            list(batch.queues().woken(), this::text);
        }
        if (!batch.queues().changed().isEmpty()) {
            room(1).put((byte) 'p');
            list(batch.queues().changed(), change -> {
                text(change.queueId());
                list(change.added(), this::text);
                list(change.removed(), this::text);
            });
        }
    }

    private void write(LoggedMessage message) {
        if (!message.attributes().equals(lastAttributes)) {
            lastAttributes = message.attributes();
            write(lastAttributes);
        }
        writeOnce(message.envelope());
        if (message.isArrival()) {
            room(4).putInt(-message.data().length);
        } else {
            bytes(message.data());
        }
        text(message.publishedAs());
    }

    private void write(Attributes attributes) {
        field('a', attributes.subject());
        text(attributes.headers());
        room(4).putInt(attributes.kind() == Attributes.Kind.CLEAR ? -1 : attributes.retain());
        MqttFields mqtt = attributes.mqtt();
        if (mqtt != null) {
            room(18).put((byte) 'm').put(mqtt.flags()).putLong(mqtt.publisher()).putLong(mqtt.expiresAtMillis());
        }
    }

    private void write(Change change) {
        if (change instanceof Change.Placed placed) {
            room(1).put((byte) 'p');
            write(placed.bus());
        } else if (change instanceof Change.LinkChanged changed) {
            room(1).put((byte) 't');
            write(changed.bus());
        } else if (change instanceof Change.Removed removed) {
            room(1).put((byte) 'r');
            text(removed.id());
        } else if (change instanceof Change.WorldSet set) {
            room(1).put((byte) 'w');
            write(set.world());
        } else if (change instanceof Change.WorldRemoved removed) {
            room(1).put((byte) 'x');
            text(removed.name());
        }
    }

    private void write(WorldState world) {
        WorldClock clock = world.clock();
        text(world.name());
        room(32).putLong(clock.originMicros())
                .putLong(clock.setAtRealMicros())
                .putLong(clock.setToMicros())
                .putDouble(clock.speed());
        room(17).putLong(world.seed()).putLong(world.seededAtMessage()).put((byte) (world.sizeFromData() ? 1 : 0));
    }

    private void write(BusState bus) {
        if (!bus.world().equals(BusState.DEFAULT_WORLD)) {
            field('w', bus.world());
        }
        LinkSettings link = bus.link();
        if (!link.equals(LinkSettings.of(link.bandwidth()))) {
            room(26).put((byte) 'l')
                    .putLong(link.latencyMicros())
                    .putLong(link.jitterMicros())
                    .putDouble(link.loss())
                    .put((byte) (link.isDown() ? 1 : 0));
        }
        text(bus.id());
        text(bus.name());
        text(bus.parentId());
        room(16).putLong(bus.rank()).putDouble(link.bandwidth());
    }

    private void write(SimulatedPublish publish) {
        write(publish.attributes());
        field('o', publish.owner());
        field('w', publish.world());
        Step first = publish.first();
        room(16).putLong(publish.originMicros()).putLong(publish.chance().bits());
        room(9).putLong(first.atMicros() - first.freeAtMicros())
                .put((byte) first.fate().tag());
        room(8).putLong(publish.serial());
        text(publish.topic());
        room(8).putDouble(publish.size());
        list(publish.route().stops(), stop -> {
            text(stop.busId());
            text(stop.path().text());
            room(4).putInt(stop.from());
        });
        room(16).putLong(publish.publishedMicros()).putLong(first.atMicros());
    }

    private void write(Step step) {
        if (!step.isPlain()) {
            room(10).put((byte) 'f').putLong(step.freeAtMicros()).put((byte)
                    step.fate().tag());
        }
        room(13).putInt(step.stop()).put((byte) step.outcome().tag()).putLong(step.atMicros());
    }

    /** Writes the envelope's number and, the first time, the envelope after it. */
    private void writeOnce(Envelope envelope) {
        int known = envelopes.size();
        if (!envelope.equals(lastEnvelope)) {
            lastEnvelope = envelope;
            lastEnvelopeNumber = envelopes.computeIfAbsent(envelope, first -> known);
        }
        room(4).putInt(lastEnvelopeNumber);
        if (lastEnvelopeNumber < known) {
            return;
        }
        if (envelope.isTimed()) {
            room(9).put((byte) 't').putLong(envelope.atMicros());
        }
        text(envelope.topic());
        text(envelope.sender().text());
        room(8).putDouble(envelope.size());
        if (envelope.audience() instanceof Audience.Subtree subtree) {
            room(1).put((byte) 's');
            text(subtree.top().text());
        } else if (envelope.audience() instanceof Audience.Buses buses) {
            room(1).put((byte) 'b');
            list(buses.paths(), path -> text(path.text()));
        }
    }

    /** An optional field, which goes before a record's others. */
    private void field(char letter, String text) {
        room(1).put((byte) letter);
        text(text);
    }

    private <T> void list(List<T> items, Consumer<T> writer) {
        room(4).putInt(items.size());
        items.forEach(writer);
    }

    private void text(@Nullable String text) {
        if (text == null) {
            room(4).putInt(0);
        } else {
            bytes(text.getBytes(UTF_8));
        }
    }

    private void bytes(byte[] bytes) {
        room(4 + bytes.length).putInt(bytes.length).put(bytes);
    }

    private ByteBuffer room(int bytes) {
        if (out.remaining() < bytes) {
            out = ByteBuffer.allocate(2 * out.capacity() + bytes).put(out.flip());
        }
        return out;
    }
}
