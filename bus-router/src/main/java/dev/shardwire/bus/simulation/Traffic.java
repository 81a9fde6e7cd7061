package dev.shardwire.bus.simulation;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Forest;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The simulated messages in transit, as of one point in the log. Every replica holds the same. */
public final class Traffic {
    /** Stands for a tree, for the steps that wait on buses which have been deleted. */
    private static final String NO_TREE = "";

    private final Forest forest;
    private final Map<String, SimulatedMessage> messages = new HashMap<>();
    private final Map<String, Schedule> byRootId = new HashMap<>();
    private final NavigableSet<Schedule> byFirstDue = new TreeSet<>(Schedule.BY_FIRST_DUE);
    /** Out of {@link #byFirstDue} while they change. */
    private final Set<Schedule> open = new LinkedHashSet<>();

    private final Map<String, Long> busyUntilMicros = new HashMap<>();
    private final TransitBytes load = new TransitBytes();
    private long lastSerial;
    private long lastDueMicros;

    public Traffic(Forest forest) {
        this.forest = forest;
    }

    /** Takes a new message, or a stored one with the steps that it has taken. */
    public void add(SimulatedMessage message) {
        SimulatedPublish publish = message.publish();
        messages.put(message.id(), message);
        lastSerial = Math.max(lastSerial, publish.serial());
        load.add(publish.owner(), message.weight());
        for (int stop = 0; stop < publish.route().stops().size(); stop++) {
            Step step = message.at(stop);
            if (step != null) {
                note(message, step, open(message, stop));
            }
        }
        closeAll();
    }

    /** Takes the steps of a log entry, which was planned at that time. */
    public void apply(List<Progress> steps, long entry, long atMicros) {
        steps.forEach(this::apply);
        for (Schedule schedule : open) {
            schedule.servedInEntry = entry;
            schedule.wasCutShort = !schedule.dues.isEmpty() && schedule.firstDueMicros() <= atMicros;
        }
        closeAll();
    }

    /** Call when buses have left these trees, to let their steps follow them. */
    public void regroup(Collection<String> formerRootIds) {
        for (String rootId : formerRootIds) {
            Schedule former = byRootId.remove(rootId);
            if (former != null) {
                byFirstDue.remove(former);
                for (DueStep due : former.dues) {
                    Schedule present = open(due.message(), due.stop());
                    present.dues.add(due);
                    present.clockMicros = Math.max(present.clockMicros, former.clockMicros);
                }
                closeAll();
            }
        }
    }

    /** The id of the root above a bus. */
    public String treeOf(String busId) {
        Bus bus = forest.withId(busId);
        return bus == null ? NO_TREE : bus.root().id();
    }

    /** Whether the bus's tree has more steps due than its last log entry could take. */
    public boolean isBehind(Bus bus, long nowMicros) {
        Schedule schedule = byRootId.get(bus.root().id());
        return schedule != null && schedule.wasCutShort && schedule.firstDueMicros() <= nowMicros;
    }

    public @Nullable SimulatedMessage message(String id) {
        return messages.get(id);
    }

    /** {@link Long#MAX_VALUE} if nothing is in transit. */
    public long nextDueMicros() {
        return byFirstDue.isEmpty() ? Long.MAX_VALUE : byFirstDue.first().firstDueMicros();
    }

    public long backlogMicros(String busId, long nowMicros) {
        return Math.max(0, busyUntilMicros(busId) - nowMicros);
    }

    /** In the past once nothing is in transit. */
    public long lastDueMicros() {
        return lastDueMicros;
    }

    public int size() {
        return messages.size();
    }

    /** What the messages in transit weigh. */
    public long bytes() {
        return load.bytes();
    }

    long busyUntilMicros(String busId) {
        return busyUntilMicros.getOrDefault(busId, 0L);
    }

    /** The roots of the trees that have steps due, starting with the one that has waited longest for an entry. */
    List<String> dueTrees(long nowMicros) {
        return byFirstDue.stream()
                .takeWhile(schedule -> schedule.firstDueMicros() <= nowMicros)
                .sorted(Comparator.comparingLong(schedule -> schedule.servedInEntry))
                .map(schedule -> schedule.rootId)
                .toList();
    }

    Schedule scheduleOf(String rootId) {
        Schedule schedule = byRootId.get(rootId);
        return schedule != null ? schedule : new Schedule(rootId);
    }

    long lastSerial() {
        return lastSerial;
    }

    TransitBytes load() {
        return load;
    }

    private void apply(Progress progress) {
        SimulatedMessage message = requireNonNull(messages.get(progress.messageId()));
        for (Step step : progress.steps()) {
            Schedule schedule = open(message, step.stop());
            Step queued = message.at(step.stop());
            if (queued != null) {
                schedule.dues.remove(new DueStep(queued.atMicros(), message, step.stop()));
                busyUntilMicros.remove(message.stop(step.stop()).busId(), queued.atMicros());
            }
            message.record(step);
            note(message, step, schedule);
        }
        if (progress.landed()) {
            messages.remove(message.id());
            load.add(message.publish().owner(), -message.weight());
        }
    }

    private void note(SimulatedMessage message, Step step, Schedule schedule) {
        boolean isQueued = step.outcome() == Step.Outcome.QUEUED;
        if (isQueued) {
            schedule.dues.add(new DueStep(step.atMicros(), message, step.stop()));
            busyUntilMicros.merge(message.stop(step.stop()).busId(), step.atMicros(), Math::max);
            lastDueMicros = Math.max(lastDueMicros, step.atMicros());
        }
        long happenedMicros = isQueued ? message.publish().publishedMicros() : step.atMicros();
        schedule.clockMicros = Math.max(schedule.clockMicros, happenedMicros);
    }

    private Schedule open(SimulatedMessage message, int stop) {
        Schedule schedule = byRootId.computeIfAbsent(treeOf(message.stop(stop).busId()), Schedule::new);
        if (open.add(schedule) && !schedule.dues.isEmpty()) {
            byFirstDue.remove(schedule);
        }
        return schedule;
    }

    private void closeAll() {
        for (Schedule schedule : open) {
            if (schedule.dues.isEmpty()) {
                byRootId.remove(schedule.rootId);
            } else {
                byFirstDue.add(schedule);
            }
        }
        open.clear();
    }
}
