package dev.shardwire.gateway.group;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.bus.client.Message;
import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.delivery.ObjectJson;
import dev.shardwire.gateway.message.MessageIds;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import dev.shardwire.wire.json.RawJson;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message from the router, encoded once for all the members that get it. */
public final class GroupMessage {
    private static final int MAX_FRAME_NAME_BYTES = 255;

    /** What a gateway publishes. A server needs only the first two. */
    record Payload(String prefix, RawJson data, String sender, String id, Priority priority) {}

    private final BusPath group;
    private final String id;
    private final String sender;
    private final Priority priority;
    private final Structure structure;
    private @Nullable List<byte[]> objectFrame;
    private @Nullable List<byte[]> packetFrames;

    /** Refuses a message whose data is no {@link Payload}. */
    GroupMessage(Message message, Limits limits) {
        Frame payload = Frames.trusted(message.data().bytes()).single();
        group = new BusPath(message.sender());
        id = requireNonNullElse(payload.text("id"), message.id());
        sender = payload.has("sender") ? limits.name("sender", payload.text("sender")) : group.text();
        priority = payload.get("priority", Priority.class, Priority.BULK);
        structure = new Structure(
                Structure.prefixOf(payload.text("prefix"), limits),
                requireNonNullElse(payload.raw("data"), RawJson.NULL));
    }

    public String id() {
        return id;
    }

    /** The bus that it was sent to. */
    public BusPath group() {
        return group;
    }

    /** A peer or, if a server named none, the group. */
    public String sender() {
        return sender;
    }

    public Structure structure() {
        return structure;
    }

    public List<byte[]> objectFrame() {
        if (objectFrame == null) {
            objectFrame = ObjectJson.frame(id, sender, structure, group.text());
        }
        return objectFrame;
    }

    /** A peer gets one message's packets with none between them, so any packet id will do. */
    public List<byte[]> packetFrames(StructureLayer structures) {
        if (packetFrames == null) {
            String name = sender.getBytes(UTF_8).length > MAX_FRAME_NAME_BYTES ? "/" : sender;
            packetFrames = structures.wrap(structure).cut(MessageIds.FIRST).toFrames(priority, name);
        }
        return packetFrames;
    }
}
