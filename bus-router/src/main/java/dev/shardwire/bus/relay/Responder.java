package dev.shardwire.bus.relay;

import org.jspecify.annotations.Nullable;

/** One {@code serve}, on this router or another. */
final class Responder {
    /** Its number on its router. */
    final long id;

    final String busId;
    final String pattern;
    /** Null for one on this router. */
    final @Nullable Peer peer;

    /** Its key in the {@link Directory}; null while this router does not know its bus. */
    @Nullable
    String key;

    long lastTurn;

    Responder(long id, String busId, String pattern, @Nullable Peer peer) {
        this.id = id;
        this.busId = busId;
        this.pattern = pattern;
        this.peer = peer;
    }

    static Responder read(Records in, Peer peer) {
        return new Responder(in.number(), in.text(), in.text(), peer);
    }

    void write(Records out) {
        out.put(id).put(busId).put(pattern);
    }

    boolean isAway() {
        return peer != null && !peer.isPresent;
    }
}
