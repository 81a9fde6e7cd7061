package dev.shardwire.gateway.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.JsonStrings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far a message has come, as its sender sees it.
 *
 * @param bytes of the serialized message
 * @param code why it failed
 * @param printed the packets, if they went to the {@code print} interface
 */
public record MessageStatus(
        String id,
        State state,
        int packets,
        int packetsSent,
        int bytes,
        @Nullable String code,
        @Nullable String detail,
        @Nullable List<byte[]> printed) {
    public enum State {
        @JsonProperty("sending")
        SENDING,
        @JsonProperty("delivered")
        DELIVERED,
        @JsonProperty("printed")
        PRINTED,
        @JsonProperty("failed")
        FAILED
    }

    /** For a message of which nothing is left but the reason. */
    public static MessageStatus failed(String id, Refusal refusal) {
        return new MessageStatus(id, State.FAILED, 0, 0, 0, refusal.code(), refusal.detail(), null);
    }

    /** As data binding would write it, but quickly for the usual case. */
    public byte[] toJson() {
        return state != State.DELIVERED
                ? Json.bytes(this)
                : ("{\"id\":\"" + JsonStrings.escape(id) + "\",\"state\":\"delivered\",\"packets\":" + packets
                                + ",\"packetsSent\":" + packetsSent + ",\"bytes\":" + bytes + "}")
                        .getBytes(UTF_8);
    }
}
