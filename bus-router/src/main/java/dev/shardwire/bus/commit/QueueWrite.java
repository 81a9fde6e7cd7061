package dev.shardwire.bus.commit;

import dev.shardwire.bus.queue.DropReason;
import dev.shardwire.bus.queue.DroppingJobs;
import dev.shardwire.bus.queue.WorkQueue;
import dev.shardwire.wire.BusPath;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a {@link Write} does to queues beside what its log entry says. {@code commit-queues.lua} carries it out. */
public record QueueWrite(
        List<Body> bodies,
        Map<Inflow, List<Integer>> jobs,
        List<Closing> closings,
        List<DroppingJobs> drops,
        List<WorkQueue> changed) {
    /**
     * The message of this index becomes a job in one queue or more.
     *
     * @param senderBusId null if its loss is not to be announced
     */
    public record Body(int index, @Nullable String senderBusId) {}

    /** What one subject sends to one queue, which has a share of it. The subject is empty for none. */
    public record Inflow(WorkQueue queue, String subject) {}

    public record Closing(WorkQueue queue, DropReason reason, BusPath lastPath) {}

    QueueWrite() {
        this(new ArrayList<>(), new LinkedHashMap<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }

    /** Whether it makes room, and so may go to a full Redis. */
    public boolean frees() {
        // A session overflows in the entry of a publish, which needs room like any other.
        return !drops.isEmpty() || closings.stream().anyMatch(closing -> closing.reason != DropReason.QUEUE_FULL);
    }
}
