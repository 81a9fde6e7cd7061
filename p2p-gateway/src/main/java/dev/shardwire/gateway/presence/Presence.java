package dev.shardwire.gateway.presence;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Who counts as online, and as in which groups. What a socket had outlasts it for the linger, so a reconnect shows nothing. */
final class Presence {
    interface Listener {
        /** @param busId the group that the peer has joined or left; null for a change of the peer itself */
        void onChange(String peer, @Nullable String busId);
    }

    /** @param busId null for being online at all */
    private record Place(String peer, @Nullable String busId) {}

    private final long lingerNanos;
    private final LongSupplier nanoClock;
    private final Listener listener;

    private final Map<String, Connection> online = new HashMap<>();
    private final Map<String, Set<String>> peersByBusId = new HashMap<>();

    /** With the times at which they end, in that order. */
    private final Map<Place, Long> lingering = new LinkedHashMap<>();

    Presence(Duration linger, LongSupplier nanoClock, Listener listener) {
        lingerNanos = linger.toNanos();
        this.nanoClock = nanoClock;
        this.listener = listener;
    }

    void connected(String peer, Connection now) {
        lingering.remove(new Place(peer, null));
        Connection before = online.put(peer, now);
        if (before == null || !Objects.equals(before.ignores(), now.ignores())) {
            listener.onChange(peer, null);
        }
        for (String busId : now.groups()) {
            lingering.remove(new Place(peer, busId));
            if (peersByBusId.computeIfAbsent(busId, first -> new HashSet<>()).add(peer)) {
                listener.onChange(peer, busId);
            }
        }
        for (String busId : before == null ? Set.<String>of() : before.groups()) {
            if (now.groups().contains(busId)) {
                continue;
            }
            if (now.id().equals(requireNonNull(before).id())) {
                end(new Place(peer, busId));
            } else {
                linger(new Place(peer, busId));
            }
        }
    }

    void disconnected(String peer) {
        Connection before = online.get(peer);
        if (before != null) {
            online.put(peer, new Connection("", Set.of(), before.ignores()));
            before.groups().forEach(busId -> linger(new Place(peer, busId)));
            linger(new Place(peer, null));
        }
    }

    /** Ends what has lingered for long enough. */
    void expire() {
        long now = nanoClock.getAsLong();
        for (Place place : lingering.entrySet().stream()
                .takeWhile(until -> until.getValue() - now <= 0)
                .map(Map.Entry::getKey)
                .toList()) {
            lingering.remove(place);
            end(place);
        }
    }

    /** Null if it is offline. */
    @Nullable
    Connection of(String peer) {
        return online.get(peer);
    }

    /** Those who have joined the group by their claims. */
    Set<String> in(String busId) {
        return peersByBusId.getOrDefault(busId, Set.of());
    }

    private void linger(Place place) {
        lingering.putIfAbsent(place, nanoClock.getAsLong() + lingerNanos);
    }

    private void end(Place place) {
        if (place.busId == null) {
            online.remove(place.peer);
        } else {
            peersByBusId.computeIfPresent(place.busId, (busId, peers) -> {
                peers.remove(place.peer);
                return peers.isEmpty() ? null : peers;
            });
        }
        listener.onChange(place.peer, place.busId);
    }
}
