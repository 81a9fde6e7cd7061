package dev.shardwire.bus.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.Route;
import dev.shardwire.bus.simulation.Flight;
import dev.shardwire.bus.simulation.Launch;
import dev.shardwire.bus.simulation.Progress;
import dev.shardwire.bus.simulation.Step;
import dev.shardwire.bus.topology.BusPath;
import dev.shardwire.bus.topology.BusState;
import dev.shardwire.bus.topology.Change;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads what {@link Encoder} wrote. */
public final class Decoder {
    private final List<Envelope> envelopes = new ArrayList<>();
    private final ByteBuffer in;

    private Decoder(byte[] bytes) {
        in = ByteBuffer.wrap(bytes);
    }

    public static Entry entry(byte[] bytes) {
        return new Decoder(bytes).readEntry();
    }

    public static BusState bus(byte[] bytes) {
        return new Decoder(bytes).readBus();
    }

    /** @param stored a launch, followed by the steps taken since */
    public static Flight flight(String id, byte[] stored, byte[] data) {
        Decoder decoder = new Decoder(stored);
        Flight flight = new Flight(id, decoder.readLaunch(), data);
        while (decoder.in.hasRemaining()) {
            flight.record(decoder.readStep());
        }
        return flight;
    }

    private Entry readEntry() {
        return new Entry(
                in.getLong(),
                list(this::readChange),
                list(() -> new Progress(text(), list(this::readStep), in.get() == 1)),
                list(() -> new Entry.Start(in.getInt(), readLaunch())),
                list(() -> new Message(readEnvelope(), bytes(), textOrNull())));
    }

    private Change readChange() {
        byte tag = in.get();
        return switch (tag) {
            case 'p' -> new Change.Placed(readBus());
            case 't' -> new Change.Tuned(readBus());
            case 'r' -> new Change.Removed(text());
            default -> throw new IllegalArgumentException("unknown change " + tag);
        };
    }

    private BusState readBus() {
        return new BusState(text(), text(), textOrNull(), in.getLong(), in.getDouble());
    }

    private Launch readLaunch() {
        return new Launch(
                in.getLong(),
                text(),
                in.getDouble(),
                new Route(list(() -> new Route.Stop(text(), path(), in.getInt()))),
                in.getLong(),
                in.getLong());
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
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return bytes;
    }
}
