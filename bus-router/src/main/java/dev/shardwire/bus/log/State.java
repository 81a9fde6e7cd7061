package dev.shardwire.bus.log;

import dev.shardwire.bus.queue.WorkQueues;
import dev.shardwire.bus.retained.RetainedTopics;
import dev.shardwire.bus.simulation.SimulatedMessage;
import dev.shardwire.bus.simulation.Traffic;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Change;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.wire.Epoch;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the log adds up to at one entry: the same on every replica. */
public final class State {
    private final Epoch epoch;
    private final long epochFirstEntry;
    private final Forest forest;
    private final Traffic traffic;
    private final RetainedTopics retained;
    private final WorkQueues queues;
    private long lastEntry;

    public State(
            Epoch epoch,
            long epochFirstEntry,
            long lastEntry,
            Forest forest,
            Traffic traffic,
            RetainedTopics retained) {
        this.epoch = epoch;
        this.epochFirstEntry = epochFirstEntry;
        this.lastEntry = lastEntry;
        this.forest = forest;
        this.traffic = traffic;
        this.retained = retained;
        queues = new WorkQueues(forest);
    }

    /** Takes the next entry, and returns the buses that it moved, renamed or removed. */
    public List<Bus> apply(Batch batch) {
        lastEntry++;
        batch.retained().forEach(retained::apply);
        List<Bus> displaced = batch.changes().isEmpty() ? List.of() : reshape(batch.changes());
        queues.apply(batch.queues(), displaced);
        traffic.apply(batch.progress(), lastEntry, batch.atMicros());
        for (Batch.SimulationStart start : batch.starts()) {
            String id = Cursor.idPrefix(epoch, lastEntry) + start.index();
            traffic.count(start.publish().world(), 1);
            traffic.add(new SimulatedMessage(
                    id, start.publish(), batch.message(start.index()).data()));
        }
        return displaced;
    }

    /** The entries up to this one change nothing, and are passed over. */
    public void skipTo(long entry) {
        lastEntry = entry;
    }

    private List<Bus> reshape(List<Change> changes) {
        List<Bus> displaced = new ArrayList<>();
        Set<String> treesLeft = new HashSet<>();
        for (Change change : changes) {
            Bus leaving = busThatMayLeave(change);
            if (leaving != null) {
                treesLeft.add(leaving.root().id());
            }
            retained.beforeChange(change, lastEntry);
            displaced.addAll(forest.apply(change, lastEntry));
            if (change instanceof Change.WorldSet set) {
                traffic.worldChanged(set.world().name());
            } else if (change instanceof Change.WorldRemoved removed) {
                traffic.worldChanged(removed.name());
            }
        }
        traffic.regroup(treesLeft);
        return displaced;
    }

    private @Nullable Bus busThatMayLeave(Change change) {
        if (change instanceof Change.Removed removed) {
            return forest.withId(removed.id());
        }
        return change instanceof Change.Placed placed
                ? forest.withId(placed.bus().id())
                : null;
    }

    public Epoch epoch() {
        return epoch;
    }

    /** Entries before this one are what Redis still held when the epoch began. */
    public long epochFirstEntry() {
        return epochFirstEntry;
    }

    public long lastEntry() {
        return lastEntry;
    }

    public Cursor head() {
        return new Cursor(epoch, Positions.endOf(lastEntry));
    }

    public Forest forest() {
        return forest;
    }

    public RetainedTopics retained() {
        return retained;
    }

    public WorkQueues queues() {
        return queues;
    }

    public Traffic traffic() {
        return traffic;
    }
}
