package dev.shardwire.bus.queue;

import java.util.ArrayList;
import java.util.List;

/**
 * What one log entry does to queues.
 *
 * @param closed the ids of those that cease to exist
 * @param woken the ids of those that have new jobs to hand out
 */
public record QueueChanges(
        List<WorkQueue> opened, List<String> closed, List<String> woken, List<PatternChange> changed) {
    public static final QueueChanges NONE = new QueueChanges(List.of(), List.of(), List.of(), List.of());

    /** An empty one to fill. */
    public QueueChanges() {
        this(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }

    public boolean isEmpty() {
        return opened.isEmpty() && closed.isEmpty() && woken.isEmpty() && changed.isEmpty();
    }
}
