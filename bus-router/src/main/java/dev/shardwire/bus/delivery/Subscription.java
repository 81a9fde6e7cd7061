package dev.shardwire.bus.delivery;

import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One pattern on one bus, for one {@link Subscriber}. */
final class Subscription {
    final Subscriber owner;
    final String label;
    final String pattern;
    final String busId;
    BusPath path;

    /** Its key among the dispatcher's patterns, while it has one. */
    @Nullable
    String key;

    /** Its place in the turns for a fresh cursor, until it ends. */
    RoundRobin.@Nullable Node<Subscription> node;

    /** What it has yet to be replayed; empty while it is live. */
    List<Replay.Leg> legs = List.of();

    /** Why it ends, once the replay has delivered what came before. */
    @Nullable
    Refusal ending;

    /** The last entry that it has had a cursor of. */
    long toldEntry;

    private byte @Nullable [] head;

    Subscription(Subscriber owner, String label, String pattern, String busId, BusPath path) {
        this.owner = owner;
        this.label = label;
        this.pattern = pattern;
        this.busId = busId;
        this.path = path;
    }

    boolean isLive() {
        return legs.isEmpty();
    }

    int chars() {
        return label.length() + pattern.length() + path.text().length();
    }

    void moveTo(BusPath newPath) {
        path = newPath;
        head = null;
    }

    byte[] head() {
        if (head == null) {
            head = owner.outlet.head(label, path);
        }
        return head;
    }
}
