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
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The topics that have retained values, as of one point in a partition's log. */
public final class RetainedTopics {
    private final Forest forest;
    private final long lastMoveAtLoad;
    private final Map<String, NavigableMap<String, Reach>> byBusId = new HashMap<>();
    private final Map<String, Long> lastMoveByRootId = new HashMap<>();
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
            lastMoveByRootId.remove(removed.id());
        } else if (change instanceof Change.Placed placed) {
            Bus bus = forest.withId(placed.bus().id());
            String parentId = placed.bus().parentId();
            if (bus != null
                    && !Objects.equals(bus.state().parentId(), parentId)
                    && holdersBelow(bus).findAny().isPresent()) {
                Bus parent = parentId == null ? null : forest.withId(parentId);
                lastMoveByRootId.put((parent != null ? parent : bus).root().id(), entry);
                lastMove = entry;
            }
        }
    }

    /** Whether buses with retained values have joined or left any tree in that entry. */
    public boolean movedIn(long entry) {
        return lastMove == entry;
    }

    /** Whether any may have joined or left this bus's tree after that entry. */
    public boolean movedAfter(long entry, Bus bus) {
        return lastMoveByRootId.getOrDefault(bus.root().id(), lastMoveAtLoad) > entry;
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

    /** Goes through the subtree or through all buses that have values, whichever are fewer. */
    private Stream<Bus> holdersBelow(Bus top) {
        return top.subtreeSize() < byBusId.size()
                ? top.subtree().stream().filter(bus -> byBusId.containsKey(bus.id()))
                : byBusId.keySet().stream()
                        .map(id -> requireNonNull(forest.withId(id)))
                        .filter(bus -> top.path().isPrefixOf(bus.path()));
    }
}
