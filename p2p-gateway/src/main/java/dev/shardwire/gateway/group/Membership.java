package dev.shardwire.gateway.group;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.gateway.delivery.Outgoing;
import dev.shardwire.gateway.delivery.Pools;
import dev.shardwire.gateway.redis.Role;
import dev.shardwire.gateway.redis.Roles;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The groups of one socket: those that it has joined by its claim, and those that a server has put its peer in. */
public final class Membership {
    @Component
    public record Factory(Groups groups, Roles stored, Pools pools, StateLoop loop, GatewaySettings settings) {
        public Membership of(String peer, Member member) {
            return new Membership(this, peer, member);
        }
    }

    private final Factory shared;
    private final String peer;
    private final Member member;
    private final Map<BusPath, Joined> joined = new HashMap<>();
    private final Assignments assignments;

    // A message to a bus above two of the groups comes through both.
    private final Copies copies = new Copies();
    private final TransientCopies transientCopies = new TransientCopies();

    private boolean isClosed;

    private Membership(Factory shared, String peer, Member member) {
        this.shared = shared;
        this.peer = peer;
        this.member = member;
        assignments = new Assignments(this, shared.groups, shared.stored, shared.loop);
    }

    public Assignments assignments() {
        return assignments;
    }

    /**
     * Completes with the bus's id, from when on the member gets every message. Make no other join until then.
     *
     * @param last how many messages of the group's history it gets first
     * @param ifNotAllowed the refusal, should neither its claim nor a role let it in
     */
    public CompletableFuture<String> join(BusPath path, int last, Supplier<Refusal> ifNotAllowed) {
        boolean isInClaim = member.mayJoin(path);
        if (!isInClaim && assignments.roles().isEmpty()) {
            throw ifNotAllowed.get();
        }
        return shared.groups
                .find(path.text())
                .exceptionallyCompose(failure -> CompletableFuture.failedFuture(
                        !isInClaim && Futures.hasCode(failure, "not-found") ? ifNotAllowed.get() : failure))
                .thenCompose(found -> {
                    Group group = found.group();
                    try {
                        boolean hasRole = assignments.roles().containsKey(group.busId());
                        if (isClosed || !(isInClaim || hasRole)) {
                            throw ifNotAllowed.get();
                        }
                        return join(path, group, last, !hasRole).thenApply(done -> group.busId());
                    } finally {
                        group.closeIfEmpty();
                    }
                });
    }

    public void leave(BusPath path) {
        Joined place = joined.get(path);
        if (place != null && place.role != null) {
            throw Refusal.forbidden("A server has put this peer in " + Refusal.quote(path.text())
                    + ", and only a server can take it out.");
        }
        if (place != null) {
            remove(place);
        }
    }

    public void close() {
        isClosed = true;
        assignments.close();
        List.copyOf(joined.values()).forEach(this::remove);
    }

    /** The id of the bus that the member was last told has this path; null if it is in no such group. */
    public @Nullable String idOf(BusPath bus) {
        return joined.values().stream()
                .filter(place -> place.bus.equals(bus))
                .max(Comparator.comparing(place -> place.role == Role.LISTENER))
                .map(place -> place.group.busId())
                .orElse(null);
    }

    public boolean isIn(BusPath path) {
        return joined.containsKey(path);
    }

    public Set<String> busIdsByClaim() {
        return joined.values().stream()
                .filter(place -> place.isByClaim)
                .map(place -> place.group.busId())
                .collect(toUnmodifiableSet());
    }

    boolean has(Joined place) {
        return place.equals(joined.get(place.path));
    }

    Member member() {
        return member;
    }

    /** Only with this can a client tell which of its groups a message is for, as it must once it has left one. */
    void locate(Joined place, BusPath bus) {
        // The subscription is the gateway's, so the router does not know that a member's claim ends here.
        if (place.role == null && !member.mayJoin(bus)) {
            remove(place);
            member.onGroupEnded(place.path, Refusal.forbidden("The bus has moved outside the token's 'buses' claim."));
        } else if (!bus.equals(place.bus)) {
            place.bus = bus;
            member.onGroupMoved(place.path, bus);
        }
    }

    void end(Joined place, Refusal why) {
        remove(place);
        member.onGroupEnded(place.path, why);
        if (why.code().equals("bus-gone")) {
            assignments.onBusGone(place.group.busId());
        } else {
            assignments.enterAgain();
        }
    }

    void offer(Joined place, BusPath sentTo, String routerId, Outgoing message) {
        if (!place.wants(routerId)) {
            return;
        }
        Copies.Verdict verdict = joined.size() > 1 ? copies.see(routerId) : Copies.Verdict.FIRST;
        if (verdict == Copies.Verdict.COPY) {
            return;
        }
        // A gap is the honest answer where delivering might deliver twice.
        boolean mayBeCopy = verdict == Copies.Verdict.UNKNOWN
                && joined.values().stream().anyMatch(other -> !other.equals(place) && sentTo.isPrefixOf(other.bus));
        if (mayBeCopy || !member.onGroupMessage(message, /* isHistory= */ false)) {
            member.onGap(place.path);
        }
    }

    void offerTransient(Joined place, BusPath sentTo, Outgoing message, long skipped, long nowNanos) {
        if (!place.awaitsHistory && (joined.size() == 1 || transientCopies.passes(sentTo, place.path, nowNanos))) {
            member.onTransient(place.path, message, skipped);
        }
    }

    private CompletableFuture<Void> join(BusPath path, Group group, int last, boolean isByClaim) {
        Joined earlier = joined.get(path);
        boolean isNew = earlier == null || !earlier.group.equals(group);
        if (isByClaim && earlier == null) {
            requireRoom();
        }
        Joined place = isNew ? add(path, group) : requireNonNull(earlier);
        place.isByClaim |= isByClaim;
        assignments.tellRole(place);
        if (last == 0) {
            return completedFuture(null);
        }
        place.awaitsHistory = isNew;
        return new HistoryRead(shared.groups, place, last, shared.pools.unwritten(), peer)
                .deliver()
                .whenComplete((done, failure) -> {
                    if (failure != null && place.awaitsHistory) {
                        remove(place);
                        // With a role, it is a member all the same.
                        assignments.enterAgain();
                    }
                });
    }

    private void requireRoom() {
        int max = shared.settings.maxGroups();
        if (joined.values().stream().filter(place -> place.isByClaim).count() >= max) {
            throw Refusal.tooMany(
                    "A socket joins at most " + max + " groups (shardwire.gateway.max-groups). Leave one first.");
        }
    }

    /** A role's group needs its path as its name. One that was joined under it has moved since, and must not end in silence. */
    void vacate(BusPath path) {
        Joined earlier = joined.get(path);
        if (earlier != null && earlier.role == null) {
            remove(earlier);
            member.onGroupEnded(
                    path,
                    new Refusal(
                            410,
                            "bus-gone",
                            "Another bus has this path now. Join the earlier one under its new path."));
        }
    }

    Joined add(BusPath path, Group group) {
        Joined displaced = joined.get(path);
        Joined place = new Joined(this, group, path);
        if (displaced != null) {
            remove(displaced);
            // The member may have been told that the bus which it had under this path has moved away.
            place.bus = displaced.bus;
        }
        joined.put(path, place);
        group.add(place);
        if (!place.bus.equals(path)) {
            place.bus = path;
            member.onGroupMoved(path, path);
        }
        if (displaced != null && displaced.role != null) {
            assignments.enterAgain();
        }
        return place;
    }

    void remove(Joined place) {
        if (joined.remove(place.path, place)) {
            place.group.remove(place);
            transientCopies.forget(place.path);
            member.onOut(place.path);
        }
    }

    List<Joined> in(String busId) {
        return joined.values().stream()
                .filter(place -> place.group.busId().equals(busId))
                .toList();
    }
}
