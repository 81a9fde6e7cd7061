package dev.shardwire.bus.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.queue.PatternChange;
import dev.shardwire.bus.queue.QueueChanges;
import dev.shardwire.bus.queue.WorkQueue;
import dev.shardwire.bus.retained.Reach;
import dev.shardwire.bus.retained.RetainedChange;
import dev.shardwire.bus.retained.RetainedTopic;
import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.MqttFields;
import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.simulation.Chance;
import dev.shardwire.bus.simulation.Progress;
import dev.shardwire.bus.simulation.SimulatedMessage;
import dev.shardwire.bus.simulation.SimulatedPublish;
import dev.shardwire.bus.simulation.Step;
import dev.shardwire.bus.topology.BusState;
import dev.shardwire.bus.topology.Change;
import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.bus.topology.WorldClock;
import dev.shardwire.bus.topology.WorldState;
import dev.shardwire.wire.BusPath;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads what {@link Encoder} wrote, in this format version or an earlier one. */
public final class Decoder {
    private final List<Envelope> envelopes = new ArrayList<>();
    private final ByteBuffer in;
    private Attributes lastAttributes = Attributes.NONE;

    /** Has the data that arrivals are logged without. */
    @FunctionalInterface
    public interface Data {
        byte[] of(String messageId, int length);
    }

    private Decoder(byte[] bytes) {
        in = ByteBuffer.wrap(bytes);
    }

    public static Batch batch(byte[] bytes, Data data) {
        return new Decoder(bytes).readBatch(data);
    }

    public static BusState bus(byte[] bytes) {
        return new Decoder(bytes).readBus();
    }

    public static WorldState world(byte[] bytes) {
        return new Decoder(bytes).readWorld();
    }

    /** A retained value or a job, which has its data with it. */
    public static LoggedMessage message(byte[] bytes) {
        return new Decoder(bytes).readMessage((id, length) -> new byte[0]);
    }

    /** @param stored a publish, followed by the steps taken since */
    public static SimulatedMessage simulatedMessage(String id, byte[] stored, byte[] data) {
        Decoder decoder = new Decoder(stored);
        SimulatedMessage message = new SimulatedMessage(id, decoder.readPublish(), data);
        while (decoder.in.hasRemaining()) {
            message.record(decoder.readStep());
        }
        return message;
    }

    private Batch readBatch(Data data) {
        return new Batch(
                in.getLong(),
                list(this::readChange),
                list(() -> new Progress(text(), list(this::readStep), in.get() == 1)),
                list(() -> new Batch.SimulationStart(in.getInt(), readPublish())),
                list(() -> readMessage(data)),
                has('r') ? list(this::readRetainedChange) : List.of(),
                has('q') ? readQueueChanges() : QueueChanges.NONE);
    }

    private QueueChanges readQueueChanges() {
        return new QueueChanges(
                list(() -> WorkQueue.parse(text())),
                list(this::text),
                list(this::text),
                has('p') ? list(() -> new PatternChange(text(), list(this::text), list(this::text))) : List.of());
    }

    private RetainedChange readRetainedChange() {
        RetainedTopic topic = RetainedTopic.parse(text());
        String topId = textOrNull();
        return new RetainedChange(topic, topId == null ? null : new Reach(topId));
    }

    private Attributes readAttributes(Attributes ifAbsent) {
        if (!has('a')) {
            return ifAbsent;
        }
        String subject = text();
        String headers = text();
        int retain = in.getInt();
        MqttFields mqtt = has('m') ? MqttFields.of(in.get(), in.getLong(), in.getLong()) : null;
        return retain < 0
                ? new Attributes(subject, headers, 0, Attributes.Kind.CLEAR)
                : new Attributes(subject, headers, retain, Attributes.Kind.PUBLISHED, mqtt);
    }

    private LoggedMessage readMessage(Data data) {
        lastAttributes = readAttributes(lastAttributes);
        Envelope envelope = readEnvelope();
        int length = in.getInt();
        if (length >= 0) {
            return new LoggedMessage(envelope, bytes(length), textOrNull(), lastAttributes);
        }
        String publishedAs = text();
        return new LoggedMessage(envelope, data.of(publishedAs, -length), publishedAs, lastAttributes);
    }

    private Change readChange() {
        byte tag = in.get();
        return switch (tag) {
            case 'p' -> new Change.Placed(readBus());
            case 't' -> new Change.LinkChanged(readBus());
            case 'r' -> new Change.Removed(text());
            case 'w' -> new Change.WorldSet(readWorld());
            case 'x' -> new Change.WorldRemoved(text());
            default -> throw new IllegalArgumentException("unknown change " + tag);
        };
    }

    private BusState readBus() {
        String world = has('w') ? text() : BusState.DEFAULT_WORLD;
        LinkSettings faults = has('l')
                ? new LinkSettings(0, in.getLong(), in.getLong(), in.getDouble(), in.get() == 1)
                : LinkSettings.PERFECT;
        return new BusState(text(), world, text(), textOrNull(), in.getLong(), faults.withBandwidth(in.getDouble()));
    }

    private WorldState readWorld() {
        return new WorldState(
                text(),
                new WorldClock(in.getLong(), in.getLong(), in.getLong(), in.getDouble()),
                in.getLong(),
                in.getLong(),
                in.get() == 1);
    }

    private SimulatedPublish readPublish() {
        Attributes attributes = readAttributes(Attributes.NONE);
        String owner = has('o') ? text() : "";
        boolean hasClock = has('w');
        String world = hasClock ? text() : BusState.DEFAULT_WORLD;
        long originMicros = hasClock ? in.getLong() : 0;
        var chance = new Chance(hasClock ? in.getLong() : 0);
        long delayMicros = hasClock ? in.getLong() : 0;
        Step.Outcome fate = hasClock ? Step.Outcome.tagged(in.get()) : Step.Outcome.REACHED;
        LongFunction<Step> first =
                dueMicros -> new Step(0, Step.Outcome.QUEUED, dueMicros, dueMicros - delayMicros, fate);
        return new SimulatedPublish(
                attributes,
                owner,
                world,
                originMicros,
                chance,
                in.getLong(),
                text(),
                in.getDouble(),
                new Route(list(() -> new Route.Stop(text(), path(), in.getInt()))),
                in.getLong(),
                first.apply(in.getLong()));
    }

    /** Takes the letter of an optional field, if that comes next. Any other field begins with a byte 0. */
    private boolean has(char letter) {
        boolean isNext = in.hasRemaining() && in.get(in.position()) == letter;
        if (isNext) {
            in.get();
        }
        return isNext;
    }

    private Step readStep() {
        if (!has('f')) {
            return new Step(in.getInt(), Step.Outcome.tagged(in.get()), in.getLong());
        }
        long freeAtMicros = in.getLong();
        Step.Outcome fate = Step.Outcome.tagged(in.get());
        return new Step(in.getInt(), Step.Outcome.tagged(in.get()), in.getLong(), freeAtMicros, fate);
    }

    private Envelope readEnvelope() {
        int number = in.getInt();
        if (number == envelopes.size()) {
            long atMicros = has('t') ? in.getLong() : Envelope.UNTIMED;
            envelopes.add(new Envelope(text(), path(), in.getDouble(), readAudience(), atMicros));
        }
        return envelopes.get(number);
    }

    private Audience readAudience() {
        return in.get() == 's' ? new Audience.Subtree(path()) : new Audience.Buses(list(this::path));
    }

    private <T> List<T> list(Supplier<T> reader) {
        int count = in.getInt();
        List<T> items = new ArrayList<>(count);
        while (items.size() < count) {
            items.add(reader.get());
        }
        return items;
    }

    private BusPath path() {
        return new BusPath(text());
    }

    private String text() {
        return new String(bytes(), UTF_8);
    }

    private @Nullable String textOrNull() {
        byte[] bytes = bytes();
        return bytes.length == 0 ? null : new String(bytes, UTF_8);
    }

    private byte[] bytes() {
        return bytes(in.getInt());
    }

    private byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }
}
