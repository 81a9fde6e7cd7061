package dev.shardwire.peer.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.RawJson;
import org.jspecify.annotations.Nullable;

/**
 * A message as a handler gets it.
 *
 * @param id the same if it comes again; empty for a transient message
 * @param sender a peer's id, which the gateway vouches for, or the name under which a server sent it to a group
 * @param group the bus that it was sent to, which is the peer's group or one above it
 * @param replaces the slot of a transient message
 * @param skipped how many earlier transient messages of its slot this peer did not get
 */
public record PeerMessage(
        String id,
        String sender,
        String prefix,
        RawJson data,
        @Nullable String group,
        Kind kind,
        @Nullable String replaces,
        long skipped) {
    public enum Kind {
        /** It was written straight to the socket. */
        LIVE,
        /** It stays in the inbox until its handlers have returned. */
        INBOX,
        /** It is from a group's history. */
        HISTORY,
        /** It is stored nowhere, and comes at most once. */
        TRANSIENT
    }

    static PeerMessage of(Frame frame) {
        return new PeerMessage(
                requireNonNullElse(frame.text("id"), ""),
                requireNonNull(frame.text("sender"), "sender"),
                requireNonNull(frame.text("prefix"), "prefix"),
                requireNonNullElse(frame.raw("data"), RawJson.NULL),
                frame.text("group"),
                kindOf(frame),
                frame.text("replaces"),
                frame.integer("skipped", 0));
    }

    PeerMessage withSkipped(long leftOut) {
        return new PeerMessage(id, sender, prefix, data, group, kind, replaces, leftOut);
    }

    private static Kind kindOf(Frame frame) {
        if (frame.flag("transient")) {
            return Kind.TRANSIENT;
        }
        if (frame.has("cursor")) {
            return Kind.INBOX;
        }
        return frame.flag("history") ? Kind.HISTORY : Kind.LIVE;
    }
}
