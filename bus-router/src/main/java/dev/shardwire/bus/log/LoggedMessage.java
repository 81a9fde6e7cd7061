package dev.shardwire.bus.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.Topics;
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
    /** How a notice begins that names a message of its own entry, whose number was not known when it was planned. */
    private static final String ABOUT_THIS_ENTRY = "{\"id\":\"@";

    /** A notice of the router's own. */
    public LoggedMessage(Envelope envelope, byte[] data) {
        this(envelope, data, null, Attributes.NONE);
    }

    /** As it reads in the log entry whose ids begin with this prefix. */
    public LoggedMessage in(String idPrefix) {
        String json = isDropNotice() ? new String(data, UTF_8) : "";
        return json.startsWith(ABOUT_THIS_ENTRY)
                ? new LoggedMessage(envelope, json.replaceFirst("@", idPrefix).getBytes(UTF_8))
                : this;
    }

    boolean isDropNotice() {
        return envelope.topic().equals(Topics.DROPPED);
    }

    public boolean isArrival() {
        return publishedAs != null;
    }

    /** Readers share the data of a large message, and may have to wait for room for it. */
    public boolean isLarge() {
        return data.length > Pool.SMALL_BYTES;
    }
}
