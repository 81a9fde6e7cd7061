package dev.shardwire.bus.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Headers;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.socket.ReconnectingSocket;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the parts of a publish that go before its data. Its fields are the same in every attempt. Its head has its number,
 * and now and then tells the router which numbers it may forget.
 */
final class PublishFrames {
    /** The most that {@code type}, {@code ref}, {@code seq}, {@code settled} and the name {@code data} add to a frame. */
    private static final int HEAD_BYTES = 109;

    private static final int SETTLE_EVERY = 32;

    private final int maxMessageBytes;

    /** A partition answers in order, so nothing before its latest {@code ok} will be repeated there. */
    private final Map<String, Long> settledIn = new HashMap<>();

    private long settledAtSeq;
    private @Nullable Fields lastFields;
    private byte[] lastFieldsJson = {};

    private record Fields(
            String bus,
            String topic,
            @Nullable Double size,
            @Nullable String within,
            @Nullable String key,
            Publication.@Nullable Stream stream,
            @Nullable Map<String, String> headers,
            @Nullable Integer retain,
            @JsonProperty("transient") @Nullable Boolean isTransient,
            @Nullable String replaces) {}

    PublishFrames(int maxMessageBytes) {
        this.maxMessageBytes = Math.min(maxMessageBytes, ReconnectingSocket.MAX_REQUEST_BYTES);
    }

    /** Without braces, and the same array for as long as they stay the same. Refuses a message that is too large. */
    byte[] fields(Publication publication) {
        Fields fields = new Fields(
                publication.bus(),
                publication.topic(),
                publication.size() == 0 ? null : publication.size(),
                publication.within(),
                publication.key(),
                publication.stream(),
                Headers.field(publication.headers()),
                publication.retain() == 0 ? null : publication.retain(),
                publication.isTransient() ? true : null,
                publication.replaces());
        // A key or a place in a stream names one publish, which therefore shares no run.
        if (!fields.equals(lastFields) || fields.key != null || fields.stream != null) {
            byte[] object = Json.bytes(fields);
            lastFieldsJson = Arrays.copyOfRange(object, 1, object.length - 1);
            lastFields = fields;
        }
        if (!fits(lastFieldsJson.length + publication.data().bytes().length)) {
            throw Refusal.tooLarge("The message is over the limit of " + maxMessageBytes + " bytes.");
        }
        return lastFieldsJson;
    }

    /** @param tailBytes its fields and data */
    byte[] head(long seq, long oldestUnanswered, int tailBytes) {
        String settled = "";
        if (Math.abs(seq - settledAtSeq) >= SETTLE_EVERY) {
            settledAtSeq = seq;
            settled = "\"settled\":" + (oldestUnanswered - 1) + "," + settledPast(oldestUnanswered, tailBytes);
        }
        return ("\"type\":\"publish\",\"seq\":" + seq + "," + settled).getBytes(ISO_8859_1);
    }

    void onPublished(long seq, Frame ok) {
        String partition = ok.text("partition");
        if (partition != null) {
            settledIn.put(partition, seq);
        }
    }

    /** Without this, one publish that waits for its partition would keep all the others from forgetting theirs. */
    private String settledPast(long oldestUnanswered, int tailBytes) {
        settledIn.values().removeIf(seq -> seq < oldestUnanswered);
        if (settledIn.isEmpty()) {
            return "";
        }
        String field = "\"settledIn\":" + Json.raw(settledIn) + ",";
        return fits(field.length() + tailBytes) ? field : "";
    }

    private boolean fits(int bytes) {
        return bytes + HEAD_BYTES <= maxMessageBytes;
    }
}
