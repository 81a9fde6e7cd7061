package dev.shardwire.gateway.presence;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.shardwire.gateway.redis.HostedList;
import dev.shardwire.gateway.redis.Role;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Some peers, and the sockets that are told of their presence: a group's members, or those that one socket watches. */
final class Roster {
    /** What a roster needs of the gateway. */
    interface Context {
        CompletableFuture<Boolean> ignores(String peer, String viewer);

        void later(Runnable retry);

        /** From now on, or no longer, {@link Roster#update} is called for each change of the peer. */
        void follow(Roster roster, String peer, boolean follows);
    }

    /**
     * @param isListed whether it stays on the roster while it is offline
     * @param ignores see {@link Connection#ignores}
     */
    private record Status(
            Role role,
            boolean isListed,
            boolean online,
            @Nullable String ignores) {}

    private static final class Viewing {
        final Viewer viewer;

        /** Those who are online, but ignore the viewer or have yet to say. */
        final Set<String> hidden = new HashSet<>(0);

        boolean hasMembers;

        Viewing(Viewer viewer) {
            this.viewer = viewer;
        }
    }

    private final @Nullable String busId;
    private final Presence presence;
    private final Context context;
    private final Map<String, Status> statuses = new HashMap<>();
    private final Map<Viewer, Viewing> viewings = new HashMap<>(2);

    private Map<String, Role> listed = Map.of();

    /** @param busId of the group whose other members are those that joined it; null if it has only those listed */
    Roster(@Nullable String busId, Presence presence, Context context) {
        this.busId = busId;
        this.presence = presence;
        this.context = context;
    }

    void list(Map<String, Role> peers) {
        Set<String> concerned = new HashSet<>(statuses.keySet());
        concerned.addAll(peers.keySet());
        concerned.addAll(joined());
        listed = peers;
        concerned.forEach(this::update);
    }

    int size() {
        return statuses.size();
    }

    /** Completes once every member that ignores anybody has been asked about this viewer. Then {@link #start} it. */
    CompletableFuture<?> add(Viewer viewer) {
        Viewing viewing = new Viewing(viewer);
        viewings.put(viewer, viewing);
        statuses.forEach((peer, status) -> {
            if (mayHide(peer, status, viewing)) {
                viewing.hidden.add(peer);
            }
        });
        return CompletableFuture.allOf(List.copyOf(viewing.hidden).stream()
                .map(peer -> ask(peer, requireNonNull(statuses.get(peer)), viewing))
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Gives the viewer the members, and from then on each change. */
    void start(Viewer viewer) {
        Viewing viewing = viewings.get(viewer);
        if (viewing != null) {
            viewing.hasMembers = true;
            viewer.onMembers(members(viewing.hidden));
        }
    }

    void remove(Viewer viewer) {
        viewings.remove(viewer);
    }

    void close() {
        statuses.keySet().forEach(peer -> context.follow(this, peer, false));
        statuses.clear();
    }

    /** By id. */
    List<MemberState> members(Set<String> hidden) {
        return statuses.entrySet().stream()
                .map(one -> stateOf(one.getKey(), one.getValue(), hidden))
                .filter(state -> state.role() != null)
                .sorted(Comparator.comparing(MemberState::id, HostedList.ID_ORDER))
                .toList();
    }

    void update(String peer) {
        Status now = statusOf(peer);
        Status before = now == null ? statuses.remove(peer) : statuses.put(peer, now);
        if (Objects.equals(before, now)) {
            return;
        }
        if (before == null || now == null) {
            context.follow(this, peer, now != null);
        }
        for (Viewing viewing : List.copyOf(viewings.values())) {
            MemberState told = stateOf(peer, before, viewing.hidden);
            if (now != null && mayHide(peer, now, viewing)) {
                // It looks as it did until it has answered.
                setHidden(peer, !told.online(), told, viewing);
                ask(peer, now, viewing);
            } else {
                setHidden(peer, false, told, viewing);
            }
        }
    }

    private Set<String> joined() {
        return busId == null ? Set.of() : presence.in(busId);
    }

    private @Nullable Status statusOf(String peer) {
        Role role = listed.get(peer);
        Connection connection = presence.of(peer);
        if (role == null && !joined().contains(peer)) {
            return null;
        }
        return new Status(
                requireNonNullElse(role, Role.MEMBER),
                role != null,
                connection != null,
                connection == null ? null : connection.ignores());
    }

    private static boolean mayHide(String peer, Status status, Viewing viewing) {
        return status.ignores != null && !peer.equals(viewing.viewer.id());
    }

    private CompletableFuture<?> ask(String peer, Status status, Viewing viewing) {
        BooleanSupplier stillMatters =
                () -> status.equals(statuses.get(peer)) && viewing.equals(viewings.get(viewing.viewer));
        if (!stillMatters.getAsBoolean()) {
            return completedFuture(null);
        }
        return context.ignores(peer, viewing.viewer.id()).handle((ignores, failure) -> {
            if (failure != null) {
                context.later(() -> ask(peer, status, viewing));
            } else if (stillMatters.getAsBoolean()) {
                setHidden(peer, ignores, stateOf(peer, status, viewing.hidden), viewing);
            }
            return true;
        });
    }

    private void setHidden(String peer, boolean isHidden, MemberState told, Viewing viewing) {
        if (isHidden) {
            viewing.hidden.add(peer);
        } else {
            viewing.hidden.remove(peer);
        }
        MemberState state = stateOf(peer, statuses.get(peer), viewing.hidden);
        if (viewing.hasMembers && !state.equals(told)) {
            viewing.viewer.onChange(state);
        }
    }

    /** One that is there only while it is online would give itself away by being listed at all. */
    private static MemberState stateOf(String peer, @Nullable Status status, Set<String> hidden) {
        boolean online = status != null && status.online && !hidden.contains(peer);
        return new MemberState(peer, status != null && (online || status.isListed) ? status.role : null, online);
    }
}
