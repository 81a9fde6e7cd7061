package dev.shardwire.gateway.presence;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toMap;

import dev.shardwire.gateway.Refresher;
import dev.shardwire.gateway.redis.Role;
import dev.shardwire.gateway.redis.Roles;
import dev.shardwire.gateway.routing.PeerSockets;
import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** The rosters that this gateway's sockets follow. Use it on the state loop. */
@Component
public final class Rosters {
    /** A peer's places in a roster and in the index, beside its id. */
    private static final int PEER_BYTES = 320;

    /** A viewer's note of a member that is hidden from it. */
    private static final int HIDDEN_BYTES = 48;

    /** After this, a peer that has not said whether it ignores a new viewer looks offline until it does. */
    private static final long ASKING_MILLIS = 1_000;

    /**
     * @param started completes once the viewer has the members. If it fails, stop the view
     * @param stop to be run once
     */
    public record View(CompletableFuture<?> started, Runnable stop) {}

    private final Presence presence;
    private final PeerSockets sockets;
    private final Roles roles;
    private final StateLoop loop;
    private final Pool pool;
    private final Context context = new Context();
    private final Map<String, GroupRoster> byBusId = new HashMap<>();
    private final Map<String, Set<Roster>> byPeer = new HashMap<>();

    Rosters(
            PresenceFeed feed,
            PeerSockets sockets,
            Roles roles,
            StateLoop loop,
            MemoryBudget budget,
            MeterRegistry meters) {
        this.sockets = sockets;
        this.roles = roles;
        this.loop = loop;
        pool = budget.pool("presence", budget.heapBytes() / 4);
        presence = feed.followedBy(this::onChange);
        roles.onChange(
                busId -> Optional.ofNullable(byBusId.get(busId)).ifPresent(group -> group.reading.refresh()),
                () -> byBusId.values().forEach(group -> group.reading.refresh()));
        meters.gaugeMapSize("shardwire.gateway.followed.peers", List.of(), byPeer);
    }

    /** As they really are, whomever they ignore. */
    public CompletableFuture<List<MemberState>> members(String busId) {
        return roles.in(busId).thenApply(listed -> {
            Roster roster = new Roster(busId, presence, context);
            roster.list(listed);
            List<MemberState> members = roster.members(Set.of());
            roster.close();
            return members;
        });
    }

    public Pool pool() {
        return pool;
    }

    public boolean isOnline(String peer) {
        return presence.of(peer) != null;
    }

    public View watch(List<String> peers, Viewer viewer) {
        Lease lease = lease(
                viewer,
                peers.stream().mapToLong(peer -> PEER_BYTES + peer.length()).sum());
        Roster roster = new Roster(null, presence, context);
        roster.list(peers.stream().collect(toMap(peer -> peer, peer -> Role.MEMBER)));
        return new View(start(roster, viewer), () -> {
            roster.remove(viewer);
            roster.close();
            lease.release();
        });
    }

    public View view(String busId, Viewer viewer) {
        Lease lease = lease(viewer, PEER_BYTES);
        GroupRoster group = byBusId.computeIfAbsent(busId, GroupRoster::new);
        group.viewers.add(viewer);
        // A roster that is being kept up to date may lack a change that a server has just made.
        CompletableFuture<?> started = group.reading.refresh().thenCompose(read -> {
            if (!group.viewers.contains(viewer)) {
                return completedFuture(null);
            }
            // The first viewer answers for the roster's being here.
            long bytes = (long) group.roster.size() * (group.viewers.size() == 1 ? PEER_BYTES : HIDDEN_BYTES);
            lease(viewer, bytes).release();
            lease.resize(PEER_BYTES + bytes);
            return start(group.roster, viewer);
        });
        return new View(started, () -> {
            lease.release();
            group.remove(viewer);
        });
    }

    private CompletableFuture<Void> start(Roster roster, Viewer viewer) {
        CompletableFuture<Void> asked = new CompletableFuture<>();
        Future<?> patience = loop.eventLoop().schedule(() -> asked.complete(null), ASKING_MILLIS, MILLISECONDS);
        roster.add(viewer).thenRun(() -> asked.complete(null));
        return asked.thenRun(() -> {
            patience.cancel(false);
            roster.start(viewer);
        });
    }

    private Lease lease(Viewer viewer, long bytes) {
        Lease lease = pool.tryLease(viewer.id(), bytes);
        if (lease == null) {
            throw Refusal.tooMany("This peer has used up its share of the memory for presence. Follow fewer peers.");
        }
        return lease;
    }

    private void onChange(String peer, @Nullable String busId) {
        if (busId == null) {
            List.copyOf(byPeer.getOrDefault(peer, Set.of())).forEach(roster -> roster.update(peer));
        } else if (byBusId.containsKey(busId)) {
            byBusId.get(busId).roster.update(peer);
        }
    }

    private final class GroupRoster {
        final String busId;
        final Roster roster;
        final Refresher reading;
        final Set<Viewer> viewers = new HashSet<>();

        GroupRoster(String busId) {
            this.busId = busId;
            roster = new Roster(busId, presence, context);
            reading = new Refresher(() -> roles.in(busId).thenAccept(this::list), loop);
        }

        void remove(Viewer viewer) {
            roster.remove(viewer);
            if (viewers.remove(viewer) && viewers.isEmpty()) {
                byBusId.remove(busId);
                reading.stop();
                roster.close();
            }
        }

        private void list(Map<String, Role> listed) {
            if (!viewers.isEmpty()) {
                roster.list(listed);
            }
        }
    }

    private final class Context implements Roster.Context {
        @Override
        public CompletableFuture<Boolean> ignores(String peer, String viewer) {
            return sockets.ask(peer, viewer, 0, socket -> socket.ignores(viewer));
        }

        @Override
        public void later(Runnable retry) {
            loop.eventLoop().schedule(retry, 1, SECONDS);
        }

        @Override
        public void follow(Roster roster, String peer, boolean follows) {
            if (follows) {
                byPeer.computeIfAbsent(peer, first -> new HashSet<>(2)).add(roster);
            } else {
                byPeer.computeIfPresent(peer, (unused, rosters) -> {
                    rosters.remove(roster);
                    return rosters.isEmpty() ? null : rosters;
                });
            }
        }
    }
}
