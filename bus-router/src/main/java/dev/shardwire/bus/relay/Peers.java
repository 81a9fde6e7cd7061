package dev.shardwire.bus.relay;

import dev.shardwire.wire.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The other routers of a partition, and the {@link Link} to them. A peer that cannot be reached is first away, since it
 * may only be reconnecting, and then forgotten. Time is counted in ticks, so that a pause here is held against nobody.
 */
final class Peers {
    private static final int BEAT_TICKS = 2;
    private static final int TICKS_UNTIL_FORGOTTEN = 12;

    private final Consumer<Peer> onAway;
    private final Consumer<Peer> onForgotten;
    private final Map<Long, Peer> byId = new HashMap<>();
    private @Nullable Link link;
    private long ticks;

    Peers(Consumer<Peer> onAway, Consumer<Peer> onForgotten) {
        this.onAway = onAway;
        this.onForgotten = onForgotten;
    }

    static Refusal unreachable() {
        return Refusal.unavailable("This replica cannot reach the other routers through Redis. Try again shortly.");
    }

    /** Null while Redis is away. */
    @Nullable
    Link link() {
        return link;
    }

    /**
     * If so, no transient message needs to be sent. A router that starts says hello before it takes a subscriber. One that
     * was forgotten while it was frozen does not, so it counts for as long as it listens.
     */
    boolean isAlone() {
        return byId.isEmpty() && (link == null || (link.hasJoined() && !link.hasListeners()));
    }

    void linked(Link opened) {
        link = opened;
        byId.values().forEach(peer -> peer.quietTicks = 0);
    }

    void unlink() {
        Link closing = link;
        link = null;
        if (closing != null) {
            List.copyOf(byId.values()).forEach(this::away);
            closing.close();
        }
    }

    Peer heard(long id) {
        Peer peer = byId.computeIfAbsent(id, Peer::new);
        peer.quietTicks = 0;
        return peer;
    }

    /** Asks one that is not present for its responders, at most once a tick. */
    void greet(Peer peer) {
        if (link != null && !peer.isPresent && !peer.wasGreeted) {
            peer.wasGreeted = true;
            link.outbox.to(peer.channel).records.put(Records.Kind.HELLO);
        }
    }

    void away(Peer peer) {
        peer.isPresent = false;
        peer.wasGreeted = false;
        onAway.accept(peer);
    }

    void beat() {
        if (link != null && (!byId.isEmpty() || link.hasListeners())) {
            link.beat();
        }
    }

    void tick() {
        Link current = link;
        if (current == null) {
            return;
        }
        if (++ticks % BEAT_TICKS == 0) {
            beat();
        }
        for (Peer peer : List.copyOf(byId.values())) {
            peer.wasGreeted = false;
            if (++peer.quietTicks > TICKS_UNTIL_FORGOTTEN) {
                byId.remove(peer.id);
                away(peer);
                onForgotten.accept(peer);
            } else if (!peer.attempts.isEmpty()) {
                probe(peer, current.outbox);
            }
        }
    }

    /** Redis knows at once that a router was killed, and its callers should not have to wait for its silence. */
    private void probe(Peer peer, Outbox outbox) {
        outbox.to(peer.channel)
                .then(receivers -> {
                    if (receivers == 0) {
                        away(peer);
                    }
                })
                .put(Records.Kind.BEAT);
    }
}
