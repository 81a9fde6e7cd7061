package dev.shardwire.bus.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.simulation.Progress;
import dev.shardwire.bus.simulation.SimulatedMessage;
import dev.shardwire.bus.simulation.SimulatedPublish;
import dev.shardwire.bus.simulation.Step;
import dev.shardwire.bus.topology.BusState;
import dev.shardwire.bus.topology.Change;
import dev.shardwire.wire.BusPath;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads what {@link Encoder} wrote, in this format version or an earlier one. */
public final class Decoder {
    private final List<Envelope> envelopes = new ArrayList<>();
    private final ByteBuffer in;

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
                list(() -> readMessage(data)));
    }

    private LoggedMessage readMessage(Data data) {
        Envelope envelope = readEnvelope();
        int length = in.getInt();
        if (length >= 0) {
            return new LoggedMessage(envelope, bytes(length), textOrNull());
        }
        String publishedAs = text();
        return new LoggedMessage(envelope, data.of(publishedAs, -length), publishedAs);
    }

    private Change readChange() {
        byte tag = in.get();
        return switch (tag) {
            case 'p' -> new Change.Placed(readBus());
            case 't' -> new Change.BandwidthChanged(readBus());
            case 'r' -> new Change.Removed(text());
            default -> throw new IllegalArgumentException("unknown change " + tag);
        };
    }

    private BusState readBus() {
        String world = field('w', BusState.DEFAULT_WORLD);
        return new BusState(text(), world, text(), textOrNull(), in.getLong(), in.getDouble());
    }

    private SimulatedPublish readPublish() {
        return new SimulatedPublish(
                field('o', ""),
                in.getLong(),
                text(),
                in.getDouble(),
                new Route(list(() -> new Route.Stop(text(), path(), in.getInt()))),
                in.getLong(),
                in.getLong());
    }

    /** An optional field. It cannot be mistaken for the first of the others, which always begins with a byte 0. */
    private String field(char letter, String ifAbsent) {
        if (in.get(in.position()) != letter) {
            return ifAbsent;
        }
        in.get();
        return text();
    }

    private Step readStep() {
        return new Step(in.getInt(), Step.Outcome.tagged(in.get()), in.getLong());
    }

    private Envelope readEnvelope() {
        int number = in.getInt();
        if (number == envelopes.size()) {
            envelopes.add(new Envelope(text(), path(), in.getDouble(), readAudience()));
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
