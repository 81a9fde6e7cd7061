package dev.shardwire.gateway.group;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.shardwire.gateway.Refresher;
import dev.shardwire.gateway.redis.Role;
import dev.shardwire.gateway.redis.Roles;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.wire.Futures;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Keeps one socket in the groups that its peer has a role in. Use it on the state loop. */
public final class Assignments {
    private final Membership membership;
    private final Groups groups;
    private final Roles stored;
    private final Refresher entering;

    /** By the buses' ids. It is not yet in a group whose router has not answered. */
    private Map<String, Role> roles = Map.of();

    private Runnable onAllEntered = () -> {};
    private boolean isPaused;

    Assignments(Membership membership, Groups groups, Roles stored, StateLoop loop) {
        this.membership = membership;
        this.groups = groups;
        this.stored = stored;
        entering = new Refresher(this::enterAll, loop);
    }

    public Map<String, Role> roles() {
        return roles;
    }

    /** Completes once the member is in the groups that it has a role in, and out of those where it has lost one. */
    public CompletableFuture<Void> replace(Map<String, Role> next) {
        Set<String> before = roles.keySet();
        roles = next;
        before.forEach(this::expel);
        return entering.refresh();
    }

    /** Runs once, when the member is next in all of them. */
    public void whenAllEntered(Runnable action) {
        onAllEntered = action;
    }

    /** Until {@link #resume}, the member enters a group only by joining it, and so can have the history first. */
    public void pause() {
        isPaused = true;
    }

    public void resume() {
        if (isPaused) {
            isPaused = false;
            entering.refresh();
        }
    }

    /** Takes the member out of a group, even if it has joined by its claim, unless it has a role there. */
    public void expel(String busId) {
        if (!roles.containsKey(busId)) {
            for (Joined place : membership.in(busId)) {
                membership.remove(place);
                membership.member().onUnassigned(place.path);
            }
        }
    }

    /** Call when the member may have dropped out of one. */
    void enterAgain() {
        entering.refresh();
    }

    void tellRole(Joined place) {
        Role role = roles.get(place.group.busId());
        if (role != null && role != place.role) {
            place.role = role;
            membership.member().onAssigned(place.path, role);
        }
    }

    /** The bus's other members may never log in to find that out, so their roles go too. */
    void onBusGone(String busId) {
        roles = new HashMap<>(roles);
        if (roles.remove(busId) != null) {
            stored.disband(busId);
        }
    }

    void close() {
        entering.stop();
        roles = Map.of();
    }

    private CompletableFuture<?> enterAll() {
        if (isPaused) {
            return completedFuture(null);
        }
        return Futures.all(List.copyOf(roles.keySet()).stream().map(this::enter))
                .thenRun(() -> {
                    onAllEntered.run();
                    onAllEntered = () -> {};
                });
    }

    private CompletableFuture<Void> enter(String busId) {
        CompletableFuture<Void> entered = membership.in(busId).isEmpty()
                ? groups.find(busId).thenAccept(this::addIfStillDue)
                : completedFuture(null);
        return entered.thenRun(() -> membership.in(busId).forEach(this::tellRole))
                .exceptionallyCompose(failure -> {
                    if (!Futures.hasCode(failure, "not-found")) {
                        return entered;
                    }
                    onBusGone(busId);
                    return completedFuture(null);
                });
    }

    private void addIfStillDue(Groups.Found found) {
        String busId = found.group().busId();
        if (roles.containsKey(busId) && membership.in(busId).isEmpty()) {
            membership.vacate(found.path());
            membership.add(found.path(), found.group());
        }
        found.group().closeIfEmpty();
    }
}
