package dev.shardwire.bus.log;

import dev.shardwire.bus.queue.QueueChanges;
import dev.shardwire.bus.retained.RetainedChange;
import dev.shardwire.bus.simulation.Progress;
import dev.shardwire.bus.simulation.SimulatedPublish;
import dev.shardwire.bus.topology.Change;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What the router keeps in one log entry. Its changes take effect before its messages are delivered. */
public record Batch(
        long atMicros,
        List<Change> changes,
        List<Progress> progress,
        List<SimulationStart> starts,
        List<LoggedMessage> messages,
        List<RetainedChange> retained,
        QueueChanges queues) {
    /** A simulated message sets out. Its message in this entry has no audience, and gives it its id and data. */
    public record SimulationStart(int index, SimulatedPublish publish) {}

    /** An empty one to fill. */
    public Batch(long atMicros) {
        this(
                atMicros,
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new QueueChanges());
    }

    /** Adds a message and returns its index. */
    public int add(LoggedMessage message) {
        messages.add(message);
        return messages.size();
    }

    public LoggedMessage message(int index) {
        return messages.get(index - 1);
    }

    /** Completes the notices about this entry's own messages, which come last in it. */
    public void completeNotices(String idPrefix) {
        for (int i = messages.size() - 1; i >= 0 && messages.get(i).isDropNotice(); i--) {
            messages.set(i, messages.get(i).in(idPrefix));
        }
    }

    public boolean isSimulating() {
        return !progress.isEmpty() || !starts.isEmpty();
    }

    /** The data of its arrivals. Those of one message share it. */
    public int arrivalBytes() {
        if (progress.isEmpty()) {
            return 0;
        }
        Set<String> counted = new HashSet<>();
        return messages.stream()
                .filter(message -> message.isArrival() && counted.add(message.publishedAs()))
                .mapToInt(message -> message.data().length)
                .sum();
    }

    public boolean isEmpty() {
        return changes.isEmpty() && retained.isEmpty() && progress.isEmpty() && messages.isEmpty() && queues.isEmpty();
    }
}
