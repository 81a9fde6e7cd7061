package dev.shardwire.bus.relay;

import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.PatternIndex;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Change;
import dev.shardwire.bus.topology.Forest;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The responders of all routers in a partition, placed in this router's trees. */
final class Directory {
    private final Supplier<Forest> forest;
    private final PatternIndex<Responder> patterns = new PatternIndex<>();
    private final PatternIndex<Responder> shares = new PatternIndex<>();
    private final Map<String, Set<Responder>> byBusId = new HashMap<>();
    private long turns;

    Directory(Supplier<Forest> forest) {
        this.forest = forest;
    }

    void add(Responder responder) {
        byBusId.computeIfAbsent(responder.busId, first -> new HashSet<>(2)).add(responder);
        place(responder);
    }

    void remove(Responder responder) {
        unplace(responder);
        byBusId.computeIfPresent(responder.busId, (id, onBus) -> {
            onBus.remove(responder);
            return onBus.isEmpty() ? null : onBus;
        });
    }

    Set<Responder> on(String busId) {
        return byBusId.getOrDefault(busId, Set.of());
    }

    /** Follows changes that have just been applied, and returns the responders whose buses they concern. */
    List<Responder> follow(List<Change> changes) {
        if (byBusId.isEmpty()) {
            return List.of();
        }
        return follow(changes.stream().flatMap(this::busIdsOf).distinct());
    }

    /** For trees that were loaded afresh. */
    List<Responder> followAll() {
        return follow(byBusId.keySet().stream());
    }

    /** Of those that the message would reach and that can be asked, the one of the lowest rank whose last turn is longest ago. */
    @Nullable
    Responder next(Envelope envelope, Set<Responder> passedOver) {
        Responder next = null;
        for (Responder one : patterns.matching(envelope)) {
            if (one.goesBefore(next) && !one.isAway() && !passedOver.contains(one)) {
                next = one;
            }
        }
        if (next != null) {
            next.lastTurn = ++turns;
        }
        return next;
    }

    /** Of each share that the message reaches, the member whose last turn is longest ago. */
    Collection<Responder> nextOfEachShare(Envelope envelope) {
        if (shares.all().isEmpty()) {
            return List.of();
        }
        Map<String, Responder> next = new HashMap<>();
        for (Responder one : shares.matching(envelope)) {
            if (!one.isAway()) {
                next.merge(one.role.share(), one, (a, b) -> a.lastTurn <= b.lastTurn ? a : b);
            }
        }
        next.values().forEach(member -> member.lastTurn = ++turns);
        return next.values();
    }

    boolean hasAway(Envelope envelope) {
        return patterns.matching(envelope).stream().anyMatch(Responder::isAway);
    }

    private Stream<String> busIdsOf(Change change) {
        if (change instanceof Change.Removed removed) {
            return Stream.of(removed.id());
        }
        Bus bus = change instanceof Change.Placed placed
                ? forest.get().withId(placed.bus().id())
                : null;
        return bus == null ? Stream.empty() : bus.subtree().stream().map(Bus::id);
    }

    private List<Responder> follow(Stream<String> busIds) {
        List<Responder> moved = busIds.flatMap(id -> byBusId.getOrDefault(id, Set.of()).stream())
                .toList();
        moved.forEach(this::place);
        return moved;
    }

    private void place(Responder responder) {
        unplace(responder);
        Bus bus = forest.get().withId(responder.busId);
        if (bus != null && responder.role.takesCalls()) {
            responder.key = patterns.add(responder.pattern, bus.path(), responder);
        }
        if (bus != null && responder.role.isShared()) {
            responder.shareKey = shares.add(responder.pattern, bus.path(), responder);
        }
    }

    private void unplace(Responder responder) {
        if (responder.key != null) {
            patterns.remove(responder.key);
            responder.key = null;
        }
        if (responder.shareKey != null) {
            shares.remove(responder.shareKey);
            responder.shareKey = null;
        }
    }
}
