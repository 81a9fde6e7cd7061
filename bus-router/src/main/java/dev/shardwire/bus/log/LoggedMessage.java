package dev.shardwire.bus.log;

import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.wire.memory.Pool;
import org.jspecify.annotations.Nullable;

/**
 * A message in a {@link Batch}: a publish, a notice of the router, or the arrival of a simulated message at some buses.
 *
 * @param data one JSON value, as it was sent. The arrivals of one message share the array, and are logged without it
 * @param publishedAs the id of the simulated message that this is an arrival of; otherwise its position is its id
 */
public record LoggedMessage(
        Envelope envelope, byte[] data, @Nullable String publishedAs, Attributes attributes) {
    /** A notice of the router's own. */
    public LoggedMessage(Envelope envelope, byte[] data) {
        this(envelope, data, null, Attributes.NONE);
    }

    public boolean isArrival() {
        return publishedAs != null;
    }

    /** Readers share the data of a large message, and may have to wait for room for it. */
    public boolean isLarge() {
        return data.length > Pool.SMALL_BYTES;
    }
}
