package dev.shardwire.gateway.delivery;

import static dev.shardwire.wire.json.JsonStrings.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shardwire.gateway.communication.Priority;
import dev.shardwire.gateway.message.MessageIds;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.gateway.structure.StructureLayer;
import dev.shardwire.wire.BusPath;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message that sockets get without confirming it: one to a group, or a transient one. It is encoded once for all. */
public final class Outgoing {
    private static final int MAX_FRAME_NAME_BYTES = 255;

    private record Slot(String sender, @Nullable BusPath group, String name) {}

    private final @Nullable String id;
    private final String sender;
    private final Structure structure;
    private final Priority priority;
    private final @Nullable BusPath group;
    private final @Nullable String replaces;

    private @Nullable List<byte[]> objectFrame;
    private @Nullable List<byte[]> packetFrames;

    /**
     * @param id null if it is transient
     * @param sender a peer or, if a server named none, the group
     * @param group the bus that it was sent to
     */
    public Outgoing(
            @Nullable String id,
            String sender,
            Structure structure,
            Priority priority,
            @Nullable BusPath group,
            @Nullable String replaces) {
        this.id = id;
        this.sender = sender;
        this.structure = structure;
        this.priority = priority;
        this.group = group;
        this.replaces = replaces;
    }

    public @Nullable String id() {
        return id;
    }

    public String sender() {
        return sender;
    }

    public Structure structure() {
        return structure;
    }

    public Priority priority() {
        return priority;
    }

    public @Nullable String replaces() {
        return replaces;
    }

    /** A newer message takes the place of one with an equal slot. */
    public @Nullable Object slot() {
        return replaces == null ? null : new Slot(sender, group, replaces);
    }

    /** @param ownFields JSON for one socket alone, with a comma before each field */
    public List<byte[]> objectFrame(String ownFields) {
        if (!ownFields.isEmpty()) {
            return encode(ownFields);
        }
        if (objectFrame == null) {
            objectFrame = encode("");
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

    private List<byte[]> encode(String ownFields) {
        String inGroup = group == null ? "" : ",\"group\":" + quote(group.text());
        String inSlot = replaces == null ? "" : ",\"replaces\":" + quote(replaces);
        return ObjectJson.frame(id, sender, structure, inGroup + inSlot + ownFields);
    }
}
