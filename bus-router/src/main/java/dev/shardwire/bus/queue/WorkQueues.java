package dev.shardwire.bus.queue;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.PatternIndex;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.wire.BusPath;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A partition's queues, as of one point in its log. */
public final class WorkQueues {
    /** @param key removes it from the patterns, as noticeKey does from those of notices */
    private record Indexed(
            WorkQueue queue, String key, @Nullable String noticeKey) {}

    private final Forest forest;
    private final PatternIndex<WorkQueue> patterns = new PatternIndex<>();
    /** Apart, so that a notice costs nothing for each queue that would not take it. */
    private final PatternIndex<WorkQueue> noticePatterns = new PatternIndex<>();

    private final Map<String, Indexed> byId = new HashMap<>();
    private final Map<String, SortedMap<String, WorkQueue>> byBusId = new HashMap<>();
    private final Map<String, Integer> countByOwner = new HashMap<>();
    private List<WorkQueue> lastMoved = List.of();

    public WorkQueues(Forest forest) {
        this.forest = forest;
    }

    /** Call it once the forest has taken the same entry, in which these buses were moved, renamed or removed. */
    public void apply(QueueChanges changes, List<Bus> displaced) {
        changes.closed().forEach(this::close);
        lastMoved = displaced.isEmpty()
                ? List.of()
                : displaced.stream().flatMap(bus -> on(bus.id()).stream()).toList();
        for (WorkQueue moved : lastMoved) {
            close(moved.id());
            open(moved);
        }
        changes.opened().forEach(this::open);
    }

    public void open(WorkQueue queue) {
        BusPath path = busOf(queue).path();
        String noticeKey = queue.collectsNotices() ? noticePatterns.add(queue.pattern(), path, queue) : null;
        byId.put(queue.id(), new Indexed(queue, patterns.add(queue.pattern(), path, queue), noticeKey));
        byBusId.computeIfAbsent(queue.busId(), first -> new TreeMap<>()).put(queue.name(), queue);
        countByOwner.merge(queue.owner(), 1, Integer::sum);
    }

    /** Those whose buses got another path in the last entry. */
    public List<WorkQueue> lastMoved() {
        return lastMoved;
    }

    /** Those that the message reaches, and whose patterns match. */
    public List<WorkQueue> matching(Envelope envelope) {
        if (isEmpty()) {
            return List.of();
        }
        return (envelope.topic().equals(Topics.DROPPED) ? noticePatterns : patterns).matching(envelope);
    }

    public @Nullable WorkQueue withId(String id) {
        Indexed indexed = byId.get(id);
        return indexed == null ? null : indexed.queue;
    }

    public @Nullable WorkQueue find(String busId, String name) {
        return byBusId.getOrDefault(busId, Collections.emptySortedMap()).get(name);
    }

    /** By name. */
    public Collection<WorkQueue> on(String busId) {
        return Collections.unmodifiableCollection(
                byBusId.getOrDefault(busId, Collections.emptySortedMap()).values());
    }

    /** Those that have queues. */
    public Stream<Bus> buses() {
        return byBusId.keySet().stream().map(id -> requireNonNull(forest.withId(id)));
    }

    public Bus busOf(WorkQueue queue) {
        return requireNonNull(forest.withId(queue.busId()));
    }

    public boolean isEmpty() {
        return byId.isEmpty();
    }

    public int size() {
        return byId.size();
    }

    public int countOf(String owner) {
        return countByOwner.getOrDefault(owner, 0);
    }

    private void close(String id) {
        Indexed indexed = requireNonNull(byId.remove(id));
        WorkQueue queue = indexed.queue;
        patterns.remove(indexed.key);
        if (indexed.noticeKey != null) {
            noticePatterns.remove(indexed.noticeKey);
        }
        byBusId.computeIfPresent(queue.busId(), (busId, named) -> {
            named.remove(queue.name());
            return named.isEmpty() ? null : named;
        });
        countByOwner.computeIfPresent(queue.owner(), (owner, count) -> count == 1 ? null : count - 1);
    }
}
