package dev.shardwire.gateway.group;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.bus.client.BusClient;
import dev.shardwire.bus.client.BusListener;
import dev.shardwire.bus.client.Message;
import dev.shardwire.bus.client.Subscription;
import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.server.web.problem.Drops;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.Refusal;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** One subscription for each bus that any socket here has joined. Use it on the state loop. */
@Component
public final class Groups {
    static final String TOPIC = "p2p.group";

    private static final int JOIN_DEADLINE_MILLIS = 1_900;
    private static final String MALFORMED = "malformed";

    /** By the bus's id: a path may come to name another bus while the first still has members. */
    private final Map<String, Group> byBusId = new HashMap<>();

    private final BusClient router;
    private final Limits limits;
    private final Drops drops;
    private final int maxGroups;

    Groups(BusClient router, Limits limits, Drops drops, GatewaySettings settings, MeterRegistry meters) {
        this.router = router;
        this.limits = limits;
        this.drops = drops;
        maxGroups = settings.maxGroups();
        drops.expect(MALFORMED);
        meters.gaugeMapSize("shardwire.gateway.groups", List.of(), byBusId);
    }

    public Membership membershipOf(Member member) {
        return new Membership(this, member, maxGroups);
    }

    /** The group of the bus that has this path now. The caller adds a member to it at once. */
    CompletableFuture<Group> find(BusPath path) {
        Group fresh = new Group(path);
        CompletableFuture<Subscription.Accepted> accepted = fresh.accepted;
        Refusal late = Refusal.unavailable("No bus router has answered. Join again shortly.");
        Future<?> deadline =
                router.loop().schedule(() -> accepted.completeExceptionally(late), JOIN_DEADLINE_MILLIS, MILLISECONDS);
        return accepted.whenComplete((bus, failure) -> {
                    deadline.cancel(false);
                    if (failure != null || byBusId.containsKey(bus.busId())) {
                        fresh.subscription.close();
                    }
                })
                .thenApply(bus -> {
                    fresh.busId = bus.busId();
                    return byBusId.computeIfAbsent(bus.busId(), unused -> fresh);
                });
    }

    /** @param path as the member gave it */
    record Joined(Membership membership, BusPath path) {}

    final class Group implements BusListener {
        private final Set<Joined> members = new LinkedHashSet<>();
        private final Subscription subscription;
        private final CompletableFuture<Subscription.Accepted> accepted;
        private String busId = "";
        /** The path that every member is known to be allowed, if there is one. */
        private @Nullable BusPath checkedPath;

        private Group(BusPath path) {
            subscription = router.subscribe(path.text(), TOPIC, this);
            accepted = subscription.ready();
        }

        void add(Joined joined) {
            members.add(joined);
            if (!joined.path.equals(checkedPath)) {
                checkedPath = null;
            }
        }

        void remove(Joined joined) {
            if (members.remove(joined) && members.isEmpty()) {
                byBusId.remove(busId, this);
                subscription.close();
            }
        }

        @Override
        public void onMessage(Message message) {
            BusPath bus = new BusPath(message.bus());
            if (!bus.equals(checkedPath)) {
                // The subscription is the gateway's, so the router does not know that a member's claim ends here.
                Refusal moved = Refusal.forbidden("The bus has moved outside the token's 'buses' claim.");
                end(joined -> !joined.membership.member().mayJoin(bus), moved);
                members.forEach(joined -> joined.membership.locate(joined.path, bus));
                checkedPath = bus;
            }
            // Published without "within", a message reaches its whole tree, and not only its group.
            if (!new BusPath(message.sender()).isPrefixOf(bus)) {
                return;
            }
            // It has no id, by which a socket in several groups would tell its copies.
            if (message.kind() == Message.Kind.TRANSIENT) {
                return;
            }
            GroupMessage parsed;
            try {
                parsed = new GroupMessage(message, limits);
            } catch (Refusal noPayload) {
                drops.record(MALFORMED, message.id() + " on " + TOPIC + ": " + noPayload.detail());
                return;
            }
            members.forEach(joined -> joined.membership.offer(joined.path, message.id(), parsed));
        }

        @Override
        public void onGap() {
            members.forEach(joined -> joined.membership.member().onGap(joined.path));
        }

        /** A join holds up its socket's later requests, so it must not wait for its deadline. Members just stay. */
        @Override
        public void onPartitionAway() {
            accepted.completeExceptionally(Refusal.unavailable("The group's partition is away. Join again shortly."));
        }

        @Override
        public void onEnded(Refusal why) {
            end(joined -> true, why);
        }

        private void end(Predicate<Joined> which, Refusal why) {
            for (Joined joined : members.stream().filter(which).toList()) {
                joined.membership.leave(joined.path);
                joined.membership.member().onGroupEnded(joined.path, why);
            }
        }
    }
}
