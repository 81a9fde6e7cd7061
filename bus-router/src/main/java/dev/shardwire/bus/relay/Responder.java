package dev.shardwire.bus.relay;

import org.jspecify.annotations.Nullable;

/** One {@code serve} or MQTT subscription, on this router or another. */
final class Responder {
    /** Its number on its router. */
    final long id;

    final String busId;
    final String pattern;
    final Role role;
    /** Null for one on this router. */
    final @Nullable Peer peer;

    /** Its key in the {@link Directory}; null while this router does not know its bus. */
    @Nullable
    String key;

    /** The same among the members of shares. */
    @Nullable
    String shareKey;

    long lastTurn;

    Responder(long id, String busId, String pattern, Role role, @Nullable Peer peer) {
        this.role = role;
        this.id = id;
        this.busId = busId;
        this.pattern = pattern;
        this.peer = peer;
    }

    static Responder read(Records in, Peer peer) {
        return new Responder(in.number(), in.text(), in.text(), new Role((int) in.number(), in.text()), peer);
    }

    void write(Records out) {
        out.put(id).put(busId).put(pattern).put(role.rank()).put(role.share());
    }

    boolean goesBefore(@Nullable Responder other) {
        return other == null
                || (role.rank() == other.role.rank() ? lastTurn < other.lastTurn : role.rank() < other.role.rank());
    }

    boolean isAway() {
        return peer != null && !peer.isPresent;
    }
}
