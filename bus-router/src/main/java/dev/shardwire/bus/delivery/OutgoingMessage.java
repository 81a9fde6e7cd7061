package dev.shardwire.bus.delivery;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.log.Positions;
import dev.shardwire.bus.routing.Attributes;
import org.jspecify.annotations.Nullable;

/** A message as outlets get it. All get the same object, which keeps its encodings, so that each is made once. */
public final class OutgoingMessage {
    /** Puts a message into the form that one kind of outlet writes. All outlets of that kind share one encoder. */
    public interface Encoder<T> {
        T encode(NumberedBatch batch, int index);
    }

    private final NumberedBatch batch;
    private final int index;
    private final boolean isClear;
    private @Nullable Encoder<?> firstEncoder;
    private @Nullable Object encoded;
    /** Keeps the encodings of further encoders. A map would cost every delivery a lookup. */
    private @Nullable OutgoingMessage forOthers;

    OutgoingMessage(NumberedBatch batch, int index) {
        this.batch = batch;
        this.index = index;
        isClear = batch.logged(index).attributes().kind() == Attributes.Kind.CLEAR;
    }

    @SuppressWarnings({"unchecked", "ReferenceEquality"}) // The same encoder made it.
    public <T> T encodedBy(Encoder<T> encoder) {
        if (firstEncoder == null) {
            encoded = encoder.encode(batch, index);
            firstEncoder = encoder;
        }
        if (firstEncoder == encoder) {
            return (T) requireNonNull(encoded);
        }
        if (forOthers == null) {
            forOthers = new OutgoingMessage(batch, index);
        }
        return forOthers.encodedBy(encoder);
    }

    public NumberedBatch batch() {
        return batch;
    }

    public int index() {
        return index;
    }

    boolean isClear() {
        return isClear;
    }

    long entry() {
        return batch.number();
    }

    long position() {
        return Positions.of(batch.number(), index);
    }
}
