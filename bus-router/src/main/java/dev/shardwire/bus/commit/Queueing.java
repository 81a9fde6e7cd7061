package dev.shardwire.bus.commit;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.queue.DropReason;
import dev.shardwire.bus.queue.PatternChange;
import dev.shardwire.bus.queue.WorkQueue;
import dev.shardwire.bus.routing.Attributes;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.MqttFields;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.json.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds to a write what it does to queues. */
final class Queueing {
    /** With this many jobs, an entry is as large as it should get. */
    static final int ENTRY_JOBS = 4096;
    /** What one script can store without holding Redis up for long. One message never makes more. */
    static final int MAX_JOBS = 65_536;
    /** So many of the queues that have no room for a message get a notice each. The others share one. */
    private static final int MAX_NAMED_QUEUES = 4;

    /** @param id comes first, as in {@link Dropped} */
    private record DroppedByMany(String id, String reason, String bus, int queues) {}

    private final State state;
    private final Conflicts conflicts;
    private final Write write;
    private final List<Dropped> dropped = new ArrayList<>();
    private final Set<WorkQueue> overflown = new HashSet<>(0);
    private int lastStoredIndex;
    private int jobs;

    Queueing(State state, Conflicts conflicts, Write write) {
        this.state = state;
        this.conflicts = conflicts;
        this.write = write;
    }

    void open(WorkQueue queue) {
        write.marks().add(ChangeKind.QUEUES);
        write.batch().queues().opened().add(queue);
    }

    /** The log gets only the difference, since a session may change one of its many patterns again and again. */
    void change(WorkQueue before, WorkQueue after) {
        write.marks().add(ChangeKind.QUEUES);
        write.batch().queues().changed().add(PatternChange.between(before, after));
        write.queues().changed().add(after);
    }

    /** Its jobs are announced and dropped by later entries. */
    void close(WorkQueue queue, DropReason reason) {
        write.marks().add(ChangeKind.QUEUES);
        write.batch().queues().closed().add(queue.id());
        write.queues()
                .closings()
                .add(new QueueWrite.Closing(
                        queue, reason, state.queues().busOf(queue).path()));
    }

    /** Makes jobs of the entry's messages that it has not seen yet, and announces those that find no room. */
    void storeNewMessages() {
        while (!state.queues().isEmpty()
                && lastStoredIndex < write.batch().messages().size()) {
            store(++lastStoredIndex);
        }
    }

    boolean isFull() {
        return jobs >= ENTRY_JOBS;
    }

    /**
     * Counts the job, and tells the sender's bus and the queue's, or the nearest one above if the queue's is gone.
     *
     * @param senderBusId null for a job that is a notice itself. Announcing those could go on for ever
     */
    void announce(Dropped notice, WorkQueue queue, @Nullable String senderBusId) {
        dropped.add(notice);
        if (senderBusId == null) {
            return;
        }
        Bus ofQueue = state.forest().withId(queue.busId());
        List<BusPath> told = Stream.concat(
                        Stream.ofNullable(state.forest().withId(senderBusId)),
                        Stream.ofNullable(ofQueue != null ? ofQueue : nearestTo(new BusPath(notice.bus()))))
                .map(Bus::path)
                .distinct()
                .toList();
        if (!told.isEmpty()) {
            log(notice, told.get(0), new Audience.Buses(told));
        }
    }

    List<Dropped> dropped() {
        return dropped;
    }

    private void store(int index) {
        LoggedMessage message = write.batch().message(index);
        List<WorkQueue> matching = takers(message);
        if (matching.isEmpty()) {
            return;
        }
        String senderBusId = senderBusIdOf(message);
        List<WorkQueue> full = new ArrayList<>(0);
        boolean isStored = false;
        for (WorkQueue queue : matching) {
            // Publishes were bounded when they were added, and the notices that they lead to are bounded here.
            boolean isAllowed = ++jobs <= MAX_JOBS || senderBusId != null;
            if (isAllowed
                    && tryAdd(new QueueWrite.Inflow(queue, message.attributes().subject()), index)) {
                isStored = true;
            } else {
                full.add(queue);
                if (queue.kind() == WorkQueue.Kind.SESSION && overflown.add(queue)) {
                    close(queue, DropReason.QUEUE_FULL);
                }
            }
        }
        if (isStored) {
            write.queues().bodies().add(new QueueWrite.Body(index, senderBusId));
        }
        if (!full.isEmpty()) {
            String id = requireNonNullElse(message.publishedAs(), MessageId.THIS_ENTRY + index);
            announceFull(id, message.envelope(), full, senderBusId);
        }
    }

    /** No queue takes the notice of a clear, and no session's a message of QoS 0 that is not retained. */
    private List<WorkQueue> takers(LoggedMessage message) {
        if (message.attributes().kind() == Attributes.Kind.CLEAR) {
            return List.of();
        }
        List<WorkQueue> matching = state.queues().matching(message.envelope());
        MqttFields mqtt = message.attributes().mqtt();
        return mqtt != null && !mqtt.isKeptBySessions()
                ? matching.stream()
                        .filter(queue -> queue.kind() != WorkQueue.Kind.SESSION)
                        .toList()
                : matching;
    }

    /** Owners with few full queues go first, so that one with many cannot keep another's from being named. */
    private void announceFull(String id, Envelope message, List<WorkQueue> full, @Nullable String senderBusId) {
        String reason = DropReason.QUEUE_FULL.code();
        List<List<WorkQueue>> byOwner = full.stream().collect(groupingBy(WorkQueue::owner)).values().stream()
                .sorted(comparingInt(List::size))
                .toList();
        int named = 0;
        for (List<WorkQueue> owned : byOwner) {
            boolean isNamed = named + owned.size() <= MAX_NAMED_QUEUES;
            named += isNamed ? owned.size() : 0;
            for (WorkQueue queue : owned) {
                var job = new Dropped(
                        id, reason, state.queues().busOf(queue).path().text(), queue.name());
                if (isNamed) {
                    announce(job, queue, senderBusId);
                } else {
                    dropped.add(job);
                }
            }
        }
        if (named < full.size() && senderBusId != null) {
            var notice = new DroppedByMany(id, reason, message.sender().text(), full.size() - named);
            log(notice, message.sender(), withSender(message.audience(), senderBusId));
        }
    }

    /** A real message reaches its sender's bus, but a step of a simulated one need not. */
    private Audience withSender(Audience audience, String senderBusId) {
        Bus sender = state.forest().withId(senderBusId);
        return sender != null && audience instanceof Audience.Buses step
                ? new Audience.Buses(Stream.concat(Stream.of(sender.path()), step.paths().stream())
                        .distinct()
                        .toList())
                : audience;
    }

    /** The deepest bus that exists along the path. */
    private @Nullable Bus nearestTo(BusPath path) {
        Bus nearest = null;
        for (String name : path.names()) {
            Bus next = state.forest()
                    .at(nearest == null ? path.root() : nearest.path().child(name));
            if (next == null) {
                break;
            }
            nearest = next;
        }
        return nearest;
    }

    private void log(Object notice, BusPath sender, Audience audience) {
        write.batch().add(new LoggedMessage(new Envelope(Topics.DROPPED, sender, 0, audience), Json.bytes(notice)));
    }

    private boolean tryAdd(QueueWrite.Inflow inflow, int index) {
        int room = conflicts.roomFor(inflow);
        if (room == 0) {
            return false;
        }
        List<Integer> indexes = write.queues().jobs().computeIfAbsent(inflow, first -> new ArrayList<>());
        return indexes.size() < room && indexes.add(index);
    }

    /** Call it last. */
    void wakeMembers() {
        if (jobs > 0) {
            write.queues().jobs().keySet().stream()
                    .map(inflow -> inflow.queue().id())
                    .distinct()
                    .forEach(write.batch().queues().woken()::add);
        }
    }

    private @Nullable String senderBusIdOf(LoggedMessage message) {
        String publishedAs = message.publishedAs();
        if (publishedAs != null) {
            return requireNonNull(state.traffic().message(publishedAs))
                    .publish()
                    .route()
                    .sender()
                    .busId();
        }
        Envelope envelope = message.envelope();
        return envelope.topic().equals(Topics.DROPPED)
                ? null
                : requireNonNull(state.forest().at(envelope.sender())).id();
    }
}
