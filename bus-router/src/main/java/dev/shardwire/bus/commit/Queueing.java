package dev.shardwire.bus.commit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.queue.DropReason;
import dev.shardwire.bus.queue.WorkQueue;
import dev.shardwire.bus.routing.Audience;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.Topics;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds to a write what it does to queues. */
final class Queueing {
    /** With this many jobs, an entry is as large as it should get. */
    static final int ENTRY_JOBS = 4096;
    /** What one script can store without holding Redis up for long. One message never makes more. */
    static final int MAX_JOBS = 65_536;

    private final State state;
    private final Conflicts conflicts;
    private final Write write;
    private final List<Dropped> dropped = new ArrayList<>();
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
     * Tells the sender's bus and the queue's, as far as they still exist.
     *
     * @param senderBusId null for a job that is a notice itself. Announcing those could go on for ever
     */
    void announce(Dropped notice, WorkQueue queue, @Nullable String senderBusId) {
        dropped.add(notice);
        if (senderBusId == null) {
            return;
        }
        List<BusPath> told = Stream.of(senderBusId, queue.busId())
                .distinct()
                .flatMap(id -> Stream.ofNullable(state.forest().withId(id)))
                .map(Bus::path)
                .toList();
        if (!told.isEmpty()) {
            var envelope = new Envelope(Topics.DROPPED, told.get(0), 0, new Audience.Buses(told));
            write.batch().add(new LoggedMessage(envelope, Json.bytes(notice)));
        }
    }

    List<Dropped> dropped() {
        return dropped;
    }

    private void store(int index) {
        LoggedMessage message = write.batch().message(index);
        List<WorkQueue> matching = state.queues().matching(message.envelope());
        if (matching.isEmpty()) {
            return;
        }
        String senderBusId = senderBusIdOf(message);
        boolean isStored = false;
        for (WorkQueue queue : matching) {
            if (!queue.collects(message.envelope().topic())) {
                continue;
            }
            // Publishes were bounded when they were added, and the notices that they lead to are bounded here.
            boolean isAllowed = ++jobs <= MAX_JOBS || senderBusId != null;
            if (isAllowed
                    && tryAdd(new QueueWrite.Inflow(queue, message.attributes().subject()), index)) {
                isStored = true;
            } else {
                String id = requireNonNullElse(message.publishedAs(), MessageId.THIS_ENTRY + index);
                String path = state.queues().busOf(queue).path().text();
                announce(new Dropped(id, DropReason.QUEUE_FULL.code(), path, queue.name()), queue, senderBusId);
            }
        }
        if (isStored) {
            write.queues().bodies().add(new QueueWrite.Body(index, senderBusId));
        }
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
