package dev.shardwire.gateway.link;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.shardwire.gateway.communication.Interface;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.delivery.Contents;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.PeerMessage;
import dev.shardwire.gateway.delivery.Post;
import dev.shardwire.gateway.delivery.Rights;
import dev.shardwire.gateway.delivery.Sequence;
import dev.shardwire.gateway.delivery.Stamp;
import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.wire.json.Json;
import dev.shardwire.wire.json.RawJson;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The requests of a link, and how they are written. {@link LinkReader} reads them. */
public final class LinkFrames {
    /** The code with which a gateway returns a message whose target is not connected to it. */
    public static final String NOT_HERE = "not-here";

    /**
     * A whole message for a peer connected to the other gateway: {@code object} with a JSON peer's {@code value} and its {@code data}, or
     * {@code packets} with a packet peer's.
     */
    record Delivery(
            @Nullable String id,
            @Nullable String sender,
            @Nullable String target,
            @Nullable Priority priority,
            @JsonProperty("interface") @Nullable Interface via,
            @Nullable String key,
            @Nullable Sequence sequence,
            @Nullable Stamp stamp,
            @Nullable Value value,
            @Nullable List<byte[]> packets) {}

    /**
     * @param bytes its length once serialized
     * @param packetId for its packets, should the target need them
     */
    record Value(@Nullable String prefix, int bytes, int packetId) {}

    /**
     * {@code post}: a hosted peer's message, for the gateway that its sends leave from.
     *
     * @param message the fields of the peer's own request
     * @param waitMs for the outcome; absent for as long as it takes
     */
    record Posted(
            @Nullable String sender,
            @Nullable ThrottleMode throttle,
            @Nullable Long waitMs,
            @Nullable Long latestStamp,
            @Nullable Sequence sequence,
            @Nullable Rights rights,
            @Nullable RawJson message) {}

    /** {@code status}: asks about a message that the other gateway accepted. */
    public record Status(@Nullable String sender, @Nullable String id) {}

    private record SendFields(
            String target,
            String prefix,
            RawJson data,
            Priority priority,
            @JsonProperty("interface") Interface via,
            @Nullable String key) {}

    private LinkFrames() {}

    static byte[] of(PeerMessage message) {
        if (message.contents() instanceof Contents.AsJson json) {
            Structure structure = json.structure();
            var value = new Value(structure.prefix(), json.cut().messageBytes(), message.packetId());
            return Json.withData(Json.frame("object", deliveryOf(message, value, null)), structure.data());
        }
        return Json.frame("packets", deliveryOf(message, null, message.packets().toBytes()));
    }

    static byte[] of(Post post) {
        Envelope to = post.request().envelope();
        Structure structure = post.request().structure();
        var fields =
                new SendFields(to.target(), structure.prefix(), structure.data(), to.priority(), to.via(), to.key());
        return Json.frame(
                "post",
                new Posted(
                        to.sender(),
                        post.throttle(),
                        post.waitMillis(),
                        post.latestStamp(),
                        to.sequence(),
                        to.rights(),
                        Json.raw(fields)));
    }

    private static Delivery deliveryOf(PeerMessage message, @Nullable Value value, @Nullable List<byte[]> packets) {
        Envelope to = message.envelope();
        return new Delivery(
                message.id(),
                to.sender(),
                to.target(),
                to.priority(),
                to.via(),
                to.key(),
                to.sequence(),
                message.stamp(),
                value,
                packets);
    }
}
