package dev.shardwire.bus.delivery;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.wire.memory.TransientQueue;
import org.jspecify.annotations.Nullable;

/** A message that is stored nowhere. All outlets get the same object, which keeps its encodings for the last two kinds of outlet. */
public final class TransientMessage implements TransientQueue.Message {
    /**
     * A newer message takes the place of one that still waits in the same slot.
     *
     * @param publisher stands for the publishing socket
     * @param name its {@code replaces}
     */
    public record Slot(String publisher, String name) {}

    /** Like {@link OutgoingMessage.Encoder}. */
    public interface Encoder<T> {
        T encode(TransientMessage message);
    }

    private final Envelope envelope;
    private final Attributes attributes;
    private final @Nullable Slot slot;
    private final byte[] data;
    private @Nullable Encoder<?> encoder;
    private @Nullable Object encoded;
    private @Nullable Encoder<?> otherEncoder;
    private @Nullable Object otherEncoded;

    public TransientMessage(Envelope envelope, Attributes attributes, @Nullable Slot slot, byte[] data) {
        this.envelope = envelope;
        this.attributes = attributes;
        this.slot = slot;
        this.data = data;
    }

    public Envelope envelope() {
        return envelope;
    }

    public Attributes attributes() {
        return attributes;
    }

    @Override
    public @Nullable Slot slot() {
        return slot;
    }

    public byte[] data() {
        return data;
    }

    @SuppressWarnings({"unchecked", "ReferenceEquality"}) // The same encoder made it.
    public <T> T encodedBy(Encoder<T> wanted) {
        if (otherEncoder == wanted) {
            return (T) requireNonNull(otherEncoded);
        }
        if (encoder != wanted) {
            otherEncoder = encoder;
            otherEncoded = encoded;
            encoded = wanted.encode(this);
            encoder = wanted;
        }
        return (T) requireNonNull(encoded);
    }

    @Override
    public int bytes() {
        return data.length
                + attributes.chars()
                + envelope.topic().length()
                + envelope.sender().text().length();
    }
}
