package dev.shardwire.bus.retained;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Change;
import dev.shardwire.bus.topology.Forest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The topics that have retained values, as of one point in a partition's log. */
public final class RetainedTopics {
    private final Forest forest;
    private final long lastMoveAtLoad;
    private final Map<String, NavigableMap<String, Reach>> byBusId = new HashMap<>();
    private final Map<String, Moves> movesByRootId = new HashMap<>();
    private long lastMove;

    /** @param lastMoveAtLoad the last entry in which any bus may have moved */
    public RetainedTopics(Forest forest, long lastMoveAtLoad) {
        this.forest = forest;
        this.lastMoveAtLoad = lastMoveAtLoad;
    }

    public void apply(RetainedChange change) {
        RetainedTopic topic = change.topic();
        Reach reach = change.reach();
        if (reach != null) {
            byBusId.computeIfAbsent(topic.busId(), first -> new TreeMap<>())
                    .merge(topic.topic(), reach, Reach::widenedTo);
        } else {
            byBusId.computeIfPresent(topic.busId(), (id, topics) -> {
                topics.remove(topic.topic());
                return topics.isEmpty() ? null : topics;
            });
        }
    }

    /** Call it before the forest takes the change, which is of that entry. */
    public void beforeChange(Change change, long entry) {
        if (change instanceof Change.Removed removed) {
            movesByRootId.remove(removed.id());
        } else if (change instanceof Change.Placed placed) {
            Bus moved = forest.withId(placed.bus().id());
            String parentId = placed.bus().parentId();
            Bus parent = parentId == null ? null : forest.withId(parentId);
            if (moved != null) {
                noteMove(moved, (parent != null ? parent : moved).root(), entry);
            }
        }
    }

    /** Whether any tree's retained values changed by a move in that entry. */
    public boolean movedIn(long entry) {
        return lastMove == entry;
    }

    /** Whether values that match may have joined or left this bus's tree after that entry, or got another sender. */
    public boolean movedAfter(long entry, Bus bus, String pattern) {
        Moves moves = movesByRootId.get(bus.root().id());
        return moves == null ? lastMoveAtLoad > entry : moves.anyAfter(entry, pattern);
    }

    /** The first topics of a subtree. */
    public List<RetainedTopic> below(Bus top, int limit) {
        return holdersBelow(top)
                .flatMap(
                        holder -> on(holder.id()).keySet().stream().map(topic -> new RetainedTopic(holder.id(), topic)))
                .limit(limit)
                .toList();
    }

    /** The bus's own topics, each with a reach that covers all its values. */
    public Map<String, Reach> on(String busId) {
        return Collections.unmodifiableMap(byBusId.getOrDefault(busId, Collections.emptyNavigableMap()));
    }

    /** The topics that match, and of which a value may reach the bus. */
    public List<RetainedTopic> reaching(Bus bus, String pattern) {
        String stem = Topics.stemOf(pattern);
        List<RetainedTopic> found = new ArrayList<>();
        holdersBelow(bus.root())
                .forEach(holder -> requireNonNull(byBusId.get(holder.id())).tailMap(stem).entrySet().stream()
                        .takeWhile(topic -> topic.getKey().startsWith(stem))
                        .filter(topic ->
                                topic.getValue().covers(holder, bus) && Topics.matches(pattern, topic.getKey()))
                        .forEach(topic -> found.add(new RetainedTopic(holder.id(), topic.getKey()))));
        return found;
    }

    /** Readers below the moved bus get a new path, and so all values again. This is for those outside it. */
    private void noteMove(Bus moved, Bus root, long entry) {
        holdersBelow(moved)
                .forEach(holder -> on(holder.id()).forEach((topic, reach) -> {
                    if (reach.climbsAbove(moved, holder)) {
                        movesByRootId
                                .computeIfAbsent(root.id(), first -> new Moves(lastMoveAtLoad))
                                .add(topic, entry);
                        lastMove = entry;
                    }
                }));
    }

    /** Goes through the subtree or through all buses that have values, whichever are fewer. */
    private Stream<Bus> holdersBelow(Bus top) {
        return top.subtreeSize() < byBusId.size()
                ? top.subtree().stream().filter(bus -> byBusId.containsKey(bus.id()))
                : byBusId.keySet().stream()
                        .map(id -> requireNonNull(forest.withId(id)))
                        .filter(bus -> top.path().isPrefixOf(bus.path()));
    }
}
