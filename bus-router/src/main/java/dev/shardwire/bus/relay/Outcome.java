package dev.shardwire.bus.relay;

import java.util.List;

/**
 * What became of a call at its responder's router.
 *
 * @param json the reply's {@code data}, or its {@code error}
 * @param headers a JSON object; empty for none
 */
public record Outcome(Kind kind, byte[] json, String headers) {
    private static final List<Kind> KINDS = List.of(Kind.values());

    /** Routers of two releases may meet, so add new ones at the end. */
    public enum Kind {
        REPLIED,
        FAILED,
        /** The responder's socket ended while it had the call. */
        ABANDONED,
        /** This and the rest say that the call has certainly not started. */
        GONE,
        BUSY,
        /** The caller's router chose the responder by a tree that has changed since. */
        MOVED
    }

    static Outcome of(Kind kind) {
        return new Outcome(kind, new byte[0], "");
    }

    static Outcome read(Records in) {
        return new Outcome(KINDS.get((int) in.number()), in.value(), in.text());
    }

    @SuppressWarnings("EnumOrdinal") // The order of the kinds is part of the protocol.
    void write(Records out) {
        out.put(kind.ordinal()).put(json).put(headers);
    }
}
