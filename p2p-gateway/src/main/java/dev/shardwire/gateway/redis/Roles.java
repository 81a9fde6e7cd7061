package dev.shardwire.gateway.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.shardwire.gateway.GatewaySettings;
import dev.shardwire.server.redis.Partition;
import dev.shardwire.server.redis.Partitions;
import dev.shardwire.server.redis.Result;
import dev.shardwire.server.redis.Script;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Stores whom servers have put in which group. A role lies in the partition where its peer would be hosted, so that a login
 * needs no other. It names the bus by its id, so a new bus at the same path has no members. Use it on the state loop.
 */
@Component
public final class Roles {
    private static final String SHARED = "gateway/redis/roles.lua";
    private static final Script ASSIGN = Script.writing("gateway/redis/room.lua", SHARED, "gateway/redis/assign.lua");
    private static final Script UNASSIGN = Script.freeing(SHARED, "gateway/redis/unassign.lua");
    private static final Script DISBAND = Script.freeing(SHARED, "gateway/redis/disband.lua");
    private static final Script LIST = Script.reading("gateway/redis/members.lua");
    private static final Script COUNT = Script.reading("gateway/redis/count-members.lua");

    private final HostingView view;
    private final Partitions partitions;
    private final Usage usage;
    private final GatewaySettings settings;
    private final Set<String> disbanding = new HashSet<>();

    Roles(HostingView view, Partitions partitions, Usage usage, GatewaySettings settings) {
        this.view = view;
        this.partitions = partitions;
        this.usage = usage;
        this.settings = settings;
    }

    public CompletableFuture<?> assign(String busId, String peer, Role role) {
        List<Partition> candidates = view.candidates(peer);
        Partition home = candidates.get(0);
        return membersElsewhere(busId, home)
                .thenCompose(elsewhere -> home.log()
                        .write(
                                ASSIGN,
                                List.of(
                                        peer,
                                        busId,
                                        role.text(),
                                        settings.maxGroups(),
                                        settings.maxGroupMembers() - elsewhere,
                                        usage.roleMemoryBeside(home),
                                        notice(busId, peer, role))))
                .thenAccept(result -> requireRoom(result.reply().text()))
                .thenCompose(stored -> unassign(busId, peer, candidates.stream().skip(1)));
    }

    /** Completes with false if the peer had no role there. */
    public CompletableFuture<Boolean> unassign(String busId, String peer) {
        return unassign(busId, peer, view.candidates(peer).stream())
                .thenApply(results ->
                        results.stream().anyMatch(result -> !result.reply().isNil()));
    }

    /** By the members' ids. */
    public CompletableFuture<Map<String, Role>> in(String busId) {
        return Futures.<Result>all(partitions.all().stream()
                        .map(partition -> partition.store().run(LIST, List.of(busId))))
                .thenApply(results -> {
                    Map<String, Role> roles = new HashMap<>();
                    results.forEach(result -> Role.collect(result.reply(), roles));
                    return roles;
                });
    }

    /** Frees the roles of a bus that is gone. What a fault leaves over is found again at its member's next login. */
    public void disband(String busId) {
        if (disbanding.add(busId)) {
            Futures.all(partitions.all().stream().map(partition -> disband(busId, partition)))
                    .whenComplete((done, failure) -> disbanding.remove(busId));
        }
    }

    /** @param any hears that the roles in any group may have changed */
    public void onChange(Consumer<String> inGroup, Runnable any) {
        view.onRuling(ruling -> Optional.ofNullable(ruling.group()).ifPresent(inGroup));
        view.onLoad(partition -> any.run());
    }

    private static CompletableFuture<Result> disband(String busId, Partition partition) {
        return partition
                .store()
                .run(DISBAND, List.of(busId))
                .thenCompose(left -> left.reply().number() > 0 ? disband(busId, partition) : completedFuture(left));
    }

    private static CompletableFuture<List<Result>> unassign(String busId, String peer, Stream<Partition> from) {
        return Futures.all(from.map(partition ->
                partition.log().write(UNASSIGN, List.of(peer, busId, notice(busId, peer, null)))));
    }

    /** A partition that is away counts as having none, so that it holds up no other's peers. */
    private CompletableFuture<Long> membersElsewhere(String busId, Partition home) {
        return Futures.<Long>all(partitions.all().stream()
                        .filter(other -> other.number() != home.number())
                        .map(other -> other.store()
                                .run(COUNT, List.of(busId))
                                .handle((result, failure) ->
                                        failure == null ? result.reply().number() : 0L)))
                .thenApply(counts -> counts.stream().mapToLong(Long::longValue).sum());
    }

    private static byte[] notice(String busId, String peer, @Nullable Role role) {
        return Notice.of(
                new Ruling(peer, role == Role.MEMBER ? Ruling.Kind.MADE_MEMBER : Ruling.Kind.RESTRICTED, busId));
    }

    private void requireRoom(String result) {
        switch (result) {
            case "peer-full" ->
                throw Refusal.tooMany("A peer has a role in at most " + settings.maxGroups()
                        + " groups (shardwire.gateway.max-groups). Remove it from one.");
            case "group-full" ->
                throw Refusal.tooMany("A group has at most " + settings.maxGroupMembers()
                        + " members (shardwire.gateway.max-group-members).");
            case "redis-full" ->
                throw Refusal.tooMany(
                        "The groups' members fill their part of Redis. Remove some, or raise its maxmemory.");
            default -> {}
        }
    }
}
