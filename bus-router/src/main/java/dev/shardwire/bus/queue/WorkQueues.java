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
    /** @param keys for each of its patterns, what removes it from the index, as noticeKey does from those of notices */
    private record Indexed(
            WorkQueue queue,
            Map<String, String> keys,
            @Nullable String noticeKey) {}

    private final Forest forest;
    private final PatternIndex<String> patterns = new PatternIndex<>();
    /** Apart, so that a notice costs nothing for each queue that would not take it. */
    private final PatternIndex<String> noticePatterns = new PatternIndex<>();

    private final Map<String, Indexed> byId = new HashMap<>();
    private final Map<String, SortedMap<String, WorkQueue>> byBusId = new HashMap<>();
    private final Map<String, Integer> countByOwner = new HashMap<>();
    private List<WorkQueue> lastMoved = List.of();
    private List<String> lastIds = List.of();
    private List<WorkQueue> lastMatching = List.of();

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
        changes.changed().forEach(this::change);
    }

    public void open(WorkQueue queue) {

        BusPath path = busOf(queue).path();
        String noticeKey = queue.collectsNotices() ? noticePatterns.add(queue.pattern(), path, queue.id()) : null;
        Map<String, String> keys = new HashMap<>(2);
        queue.patterns().forEach(pattern -> keys.put(pattern, patterns.add(pattern, path, queue.id())));
        byId.put(queue.id(), new Indexed(queue, keys, noticeKey));
        byBusId.computeIfAbsent(queue.busId(), first -> new TreeMap<>()).put(queue.keyOnBus(), queue);
        countByOwner.merge(queue.owner(), 1, Integer::sum);
    }

    /** Those whose buses got another path in the last entry. */
    public List<WorkQueue> lastMoved() {
        return lastMoved;
    }

    /** Those that the message reaches, and of which a pattern matches. */
    @SuppressWarnings("ReferenceEquality") // The index gives the same list until a pattern or the envelope changes.
    public List<WorkQueue> matching(Envelope envelope) {
        if (isEmpty()) {
            return List.of();
        }
        List<String> ids = (envelope.topic().equals(Topics.DROPPED) ? noticePatterns : patterns).matching(envelope);
        if (ids != lastIds) {
            lastIds = ids;
            lastMatching = ids.stream()
                    .distinct()
                    .map(id -> requireNonNull(withId(id)))
                    .toList();
        }
        return lastMatching;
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

    private void change(PatternChange change) {
        Indexed indexed = requireNonNull(byId.get(change.queueId()));
        WorkQueue before = indexed.queue;
        change.removed().forEach(pattern -> patterns.remove(requireNonNull(indexed.keys.remove(pattern))));
        change.added()
                .forEach(pattern -> indexed.keys.put(
                        pattern, patterns.add(pattern, busOf(before).path(), before.id())));
        var after = WorkQueue.of(before.id(), before.busId(), before.name(), indexed.keys.keySet(), before.owner());
        byId.put(after.id(), new Indexed(after, indexed.keys, null));
        requireNonNull(byBusId.get(after.busId())).put(after.keyOnBus(), after);
    }

    private void close(String id) {
        Indexed indexed = requireNonNull(byId.remove(id));
        WorkQueue queue = indexed.queue;
        indexed.keys.values().forEach(patterns::remove);
        if (indexed.noticeKey != null) {
            noticePatterns.remove(indexed.noticeKey);
        }
        byBusId.computeIfPresent(queue.busId(), (busId, named) -> {
            named.remove(queue.keyOnBus());
            return named.isEmpty() ? null : named;
        });
        countByOwner.computeIfPresent(queue.owner(), (owner, count) -> count == 1 ? null : count - 1);
    }
}
