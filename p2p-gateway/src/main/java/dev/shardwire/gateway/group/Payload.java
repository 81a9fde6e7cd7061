package dev.shardwire.gateway.group;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.bus.client.Message;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.delivery.Outgoing;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import dev.shardwire.wire.json.RawJson;
import org.jspecify.annotations.Nullable;

/** What a gateway publishes to a group. A server needs only the first two fields. */
record Payload(
        String prefix,
        RawJson data,
        String sender,
        @Nullable String id,
        Priority priority,
        @Nullable String replaces) {
    /** Refuses a message whose data is no such payload. */
    static Outgoing read(Message message, Limits limits) {
        Frame payload = Frames.trusted(message.data().bytes()).single();
        boolean isTransient = message.kind() == Message.Kind.TRANSIENT;
        String replaces =
                payload.has("replaces") ? limits.name("replaces", payload.text("replaces")) : message.replaces();
        return new Outgoing(
                isTransient ? null : requireNonNullElse(payload.text("id"), message.id()),
                payload.has("sender") ? limits.name("sender", payload.text("sender")) : message.sender(),
                new Structure(
                        Structure.prefixOf(payload.text("prefix"), limits),
                        requireNonNullElse(payload.raw("data"), RawJson.NULL)),
                payload.get("priority", Priority.class, Priority.BULK),
                new BusPath(message.sender()),
                isTransient ? replaces : null);
    }
}
