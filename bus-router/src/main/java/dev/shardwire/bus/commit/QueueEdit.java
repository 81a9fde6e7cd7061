package dev.shardwire.bus.commit;

import dev.shardwire.bus.log.State;
import dev.shardwire.bus.queue.DropReason;
import dev.shardwire.bus.queue.DroppingJobs;
import dev.shardwire.bus.queue.StoredJob;
import dev.shardwire.bus.queue.WorkQueue;
import dev.shardwire.bus.queue.WorkQueues;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.wire.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** The changes to queues that one log entry will make. Each method plans its change, or throws a refusal. */
public final class QueueEdit {
    /** @param elsewhere the queues of the other partitions */
    public record Bounds(int maxQueues, int maxQueuesPerSubject, Supplier<Stream<WorkQueues>> elsewhere) {}

    private record Name(String busId, String name) {}

    private final State state;
    private final Bounds bounds;
    private final Conflicts conflicts;
    private final Write write;
    private final Queueing queueing;
    private final Map<Name, WorkQueue> opened = new HashMap<>();
    private final Map<String, Integer> openedByOwner = new HashMap<>();

    QueueEdit(State state, long nowMicros, Bounds bounds, Conflicts conflicts) {
        this.state = state;
        this.bounds = bounds;
        this.conflicts = conflicts;
        write = new Write(nowMicros);
        write.reliesOn().addAll(Set.of(ChangeKind.MOVED, ChangeKind.QUEUES));
        queueing = new Queueing(state, conflicts, write);
    }

    /** Finds the queue, or plans it. */
    public WorkQueue open(String busId, String name, String pattern, String owner) {
        requireBus(busId);
        WorkQueue existing =
                opened.getOrDefault(new Name(busId, name), state.queues().find(busId, name));
        if (existing != null) {
            return existing.requirePattern(pattern);
        }
        requireRoomFor(owner);
        var queue = new WorkQueue(WorkQueue.Kind.PLAIN.newId(), busId, name, pattern, owner);
        opened.put(new Name(busId, name), queue);
        openedByOwner.merge(owner, 1, Integer::sum);
        queueing.open(queue);
        return queue;
    }

    /** Plans a queue of MQTT sessions, or gives it other patterns. */
    public WorkQueue keep(WorkQueue queue, SessionStep step) {
        requireBus(queue.busId());
        conflicts.requireSessionOf(step, write);
        WorkQueue existing = opened.getOrDefault(
                new Name(queue.busId(), queue.id()), state.queues().withId(queue.id()));
        if (existing == null) {
            requireRoomFor(queue.owner());
            opened.put(new Name(queue.busId(), queue.id()), queue);
            openedByOwner.merge(queue.owner(), 1, Integer::sum);
            queueing.open(queue);
        } else if (existing.pattern().equals(queue.pattern())) {
            return existing;
        } else {
            queueing.change(existing, queue);
        }
        write.sessionSteps().add(step);
        return queue;
    }

    /** Returns whether there is one. */
    public boolean delete(String busId, String name) {
        WorkQueue queue = state.queues().find(busId, name);
        if (queue != null) {
            queueing.close(queue, DropReason.QUEUE_DELETED);
        }
        return queue != null;
    }

    /** Passes over a queue that has got a member or closed since Redis found it expired. */
    public void expire(String id) {
        WorkQueue queue = state.queues().withId(id);
        if (queue != null && !conflicts.hasChanged(id)) {
            queueing.close(queue, DropReason.QUEUE_EXPIRED);
        }
    }

    /** Drops as many of them as the entry has room for, unless another router has done so. */
    public void drop(DroppingJobs jobs) {
        WorkQueue queue = jobs.queue();
        Bus bus = state.forest().withId(queue.busId());
        String path = bus != null ? bus.path().text() : jobs.lastPath();
        if (path == null || conflicts.hasChanged(queue.id())) {
            return;
        }
        int count = 0;
        while (count < jobs.listed().size() && !queueing.isFull()) {
            String[] reasonAndJob = jobs.listed().get(count++).split(" ", 2);
            StoredJob job = StoredJob.parse(reasonAndJob[1]);
            queueing.announce(
                    new Dropped(job.messageId(), reasonAndJob[0], path, queue.name()), queue, job.senderBusId());
            queueing.storeNewMessages();
        }
        if (count > 0) {
            write.queues()
                    .drops()
                    .add(new DroppingJobs(queue, path, jobs.listed().subList(0, count)));
        }
    }

    Write finish() {
        queueing.wakeMembers();
        return write;
    }

    /** Takes in why Redis turned this plan down. */
    void learn(CommitResult result) {
        conflicts.learn(result, write);
    }

    List<Dropped> dropped() {
        return queueing.dropped();
    }

    private void requireBus(String busId) {
        if (state.forest().withId(busId) == null) {
            throw new Refusal(410, "bus-gone", "The bus no longer exists.");
        }
    }

    private void requireRoomFor(String owner) {
        if (inAllPartitions(WorkQueues::size) + opened.size() >= bounds.maxQueues) {
            throw Refusal.tooMany(
                    "The limit is " + bounds.maxQueues + " queues (shardwire.bus.max-queues). Delete some first.");
        }
        int owned = inAllPartitions(queues -> queues.countOf(owner)) + openedByOwner.getOrDefault(owner, 0);
        if (!owner.isEmpty() && owned >= bounds.maxQueuesPerSubject) {
            throw Refusal.tooMany("One subject may make " + bounds.maxQueuesPerSubject
                    + " queues (shardwire.bus.max-queues-per-subject). Delete some first.");
        }
    }

    private int inAllPartitions(ToIntFunction<WorkQueues> measure) {
        return measure.applyAsInt(state.queues())
                + bounds.elsewhere.get().mapToInt(measure).sum();
    }
}
