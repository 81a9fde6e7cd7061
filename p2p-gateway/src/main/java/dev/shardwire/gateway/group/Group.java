package dev.shardwire.gateway.group;

import dev.shardwire.bus.client.BusListener;
import dev.shardwire.bus.client.Message;
import dev.shardwire.bus.client.Subscription;
import dev.shardwire.gateway.delivery.Outgoing;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The subscription to one bus, and this gateway's sockets in its group. */
final class Group implements BusListener {
    private final Groups groups;
    private final Set<Joined> members = new LinkedHashSet<>();
    private final Subscription subscription;
    private final CompletableFuture<Subscription.Accepted> accepted;

    /** The path that every member is known to be allowed, if there is one. */
    private @Nullable BusPath checkedPath;

    private @Nullable String lastId;

    Group(Groups groups, String bus) {
        this.groups = groups;
        subscription = groups.router().subscribe(bus, Groups.TOPIC, this);
        accepted = subscription.ready();
    }

    CompletableFuture<Subscription.Accepted> accepted() {
        return accepted;
    }

    /** Empty unless the router has accepted the subscription. */
    String busId() {
        return accepted.isDone() && !accepted.isCompletedExceptionally()
                ? accepted.join().busId()
                : "";
    }

    /** Whether it has had a message that lies beyond this cursor. */
    boolean isPast(String cursor) {
        return lastId != null && Message.PUBLISH_ORDER.compare(lastId, cursor) > 0;
    }

    void add(Joined joined) {
        members.add(joined);
        if (!joined.path.equals(checkedPath)) {
            checkedPath = null;
        }
    }

    void remove(Joined joined) {
        if (members.remove(joined)) {
            closeIfEmpty();
        }
    }

    void closeIfEmpty() {
        if (members.isEmpty()) {
            groups.forget(this);
            subscription.close();
        }
    }

    @Override
    public void onMessage(Message message) {
        BusPath bus = new BusPath(message.bus());
        if (!bus.equals(checkedPath)) {
            List.copyOf(members).forEach(joined -> joined.membership.locate(joined, bus));
            checkedPath = bus;
        }
        // Published with a higher "within", a message reaches more than its group.
        BusPath sentTo = new BusPath(message.sender());
        Outgoing parsed = sentTo.isPrefixOf(bus) ? groups.read(message) : null;
        if (parsed == null) {
            return;
        }
        if (message.kind() == Message.Kind.TRANSIENT) {
            long nowNanos = System.nanoTime();
            members.forEach(
                    joined -> joined.membership.offerTransient(joined, sentTo, parsed, message.skipped(), nowNanos));
        } else {
            lastId = message.id();
            members.forEach(joined -> joined.membership.offer(joined, sentTo, message.id(), parsed));
        }
    }

    @Override
    public void onGap() {
        members.forEach(joined -> joined.membership.member().onGap(joined.path));
    }

    /** A join holds up its socket's later requests, so it must not wait for its deadline. Members just stay. */
    @Override
    public void onPartitionAway() {
        accepted.completeExceptionally(partitionAway());
    }

    @Override
    public void onEnded(Refusal why) {
        List.copyOf(members).forEach(joined -> joined.membership.end(joined, why));
    }

    static Refusal partitionAway() {
        return Refusal.unavailable("The group's partition is away. Try again shortly.");
    }
}
