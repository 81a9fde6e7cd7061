package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.communication.Interface;
import dev.shardwire.gateway.communication.Priority;
import org.jspecify.annotations.Nullable;

/**
 * Who sends a message to whom, and how.
 *
 * @param target a peer's id, or the path of a bus
 * @param key makes a repeat by the same sender take effect once
 * @param sequence does the same for a client that numbers its sends
 */
public record Envelope(
        String sender,
        String target,
        Priority priority,
        Interface via,
        @Nullable String key,
        @Nullable Sequence sequence,
        Rights rights) {
    public Envelope sentAs(@Nullable Sequence newSequence, Rights newRights) {
        return new Envelope(sender, target, priority, via, key, newSequence, newRights);
    }

    /** The key within its sender. No name holds a line break, so two senders' keys never meet. */
    public @Nullable String scopedKey() {
        return key == null ? null : sender + "\n" + key;
    }

    /** What a repeat of this message shares with it; null if it can have none. */
    @Nullable
    String repeatName() {
        if (via == Interface.PRINT) {
            return null;
        }
        return key == null && sequence != null ? sequence.messageId() : scopedKey();
    }

    public boolean mayBeRepeated() {
        return key != null || sequence != null;
    }

    public static boolean isGroup(String target) {
        return target.startsWith("/");
    }

    public boolean isForGroup() {
        return isGroup(target);
    }

    public MessageStream stream() {
        return new MessageStream(sender, target, priority, via);
    }
}
