package dev.shardwire.bus.simulation;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.BusState;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.WorldClock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The simulated messages in transit, as of one point in the log. Every replica holds the same. Times are on the clock of their
 * world, unless they are named real.
 */
public final class Traffic {
    /** Followed by a world's name, it stands for a tree, for the steps that wait on buses which have been deleted. */
    private static final String NO_TREE = "/";

    /** A deleted world can no longer be advanced, so all its steps are due. */
    private static final WorldClock ENDED = new WorldClock(0, 0, Long.MAX_VALUE - 1, 0);

    private final Forest forest;
    private final Map<String, SimulatedMessage> messages = new HashMap<>();
    private final Map<String, Schedule> byRootId = new HashMap<>();
    private final Map<String, WorldTraffic> worlds = new HashMap<>();
    private final NavigableSet<WorldTraffic> byRealDue = new TreeSet<>(WorldTraffic.BY_REAL_DUE);

    /** Out of their sorted sets while they change. */
    private final Set<Schedule> open = new LinkedHashSet<>();

    private final Map<String, Long> busyUntilMicros = new HashMap<>();
    private final Map<String, Long> startedByWorld = new HashMap<>();
    private final TransitBytes load = new TransitBytes();
    private long lastSerial;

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

    /** So many more simulated messages have started in this world. */
    public void count(String world, long started) {
        startedByWorld.merge(world, started, Long::sum);
    }

    /** Takes the steps of a log entry, which was planned at that time. */
    public void apply(List<Progress> steps, long entry, long realMicros) {
        steps.forEach(this::apply);
        for (Schedule schedule : open) {
            schedule.servedInEntry = entry;
            schedule.world.servedInEntry = entry;
            schedule.wasCutShort = isDue(schedule, realMicros);
        }
        closeAll();
    }

    /** Call when buses have left these trees, to let their steps follow them. */
    public void regroup(Collection<String> formerRootIds) {
        for (String rootId : formerRootIds) {
            Schedule former = byRootId.remove(rootId);
            if (former != null) {
                former.world.byFirstDue.remove(former);
                for (DueStep due : former.dues) {
                    open(due.message(), due.stop()).dues.add(due);
                }
                closeAll();
                sort(former.world);
            }
        }
    }

    /** Call when a world has been set or removed. */
    public void worldChanged(String name) {
        if (!forest.hasWorld(name)) {
            startedByWorld.remove(name);
        }
        WorldTraffic world = worlds.get(name);
        if (world != null) {
            sort(world);
        }
    }

    /** Whether the bus's tree has more steps due than its last log entry could take. */
    public boolean isBehind(Bus bus, long realMicros) {
        Schedule schedule = byRootId.get(bus.root().id());
        return schedule != null && schedule.wasCutShort && isDue(schedule, realMicros);
    }

    public @Nullable SimulatedMessage message(String id) {
        return messages.get(id);
    }

    /** When the next step of any world is due; {@link Long#MAX_VALUE} if never. */
    public long nextDueRealMicros() {
        return byRealDue.isEmpty() ? Long.MAX_VALUE : byRealDue.first().realDueMicros;
    }

    /** {@link Long#MAX_VALUE} if the world has nothing in transit. */
    public long nextDueMicros(String name) {
        WorldTraffic world = worlds.get(name);
        return world == null ? Long.MAX_VALUE : world.byFirstDue.first().firstDueMicros();
    }

    /** What the world's clock reads, but never less than it did for a replica that is ahead of this one. */
    public long nowMicros(String name, long realMicros) {
        WorldTraffic world = worlds.get(name);
        return Math.max(clockOf(name).readAt(realMicros), world == null ? 0 : world.clockMicros);
    }

    public WorldClock clockOf(String world) {
        return forest.hasWorld(world) ? forest.world(world).clock() : ENDED;
    }

    /** How many simulated messages have started in this world. */
    public long started(String world) {
        return startedByWorld.getOrDefault(world, 0L);
    }

    public long backlogMicros(BusState bus, long realMicros) {
        return Math.max(0, busyUntilMicros(bus.id()) - nowMicros(bus.world(), realMicros));
    }

    public long longestBacklogMicros(long realMicros) {
        return worlds.values().stream()
                .mapToLong(world -> world.freeAtMicros - nowMicros(world.name, realMicros))
                .reduce(0, Math::max);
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

    /** The roots of the trees that have steps due. The worlds take turns, so that one's many trees delay no other. */
    List<String> dueTrees(long realMicros) {
        Queue<Iterator<String>> inTurn = byRealDue.stream()
                .takeWhile(world -> world.realDueMicros <= realMicros)
                .sorted(Comparator.comparingLong(world -> world.servedInEntry))
                .map(world -> world.dueTrees(nowMicros(world.name, realMicros)))
                .collect(Collectors.toCollection(ArrayDeque::new));
        List<String> rootIds = new ArrayList<>();
        while (!inTurn.isEmpty()) {
            Iterator<String> trees = inTurn.remove();
            if (trees.hasNext()) {
                rootIds.add(trees.next());
                inTurn.add(trees);
            }
        }
        return rootIds;
    }

    /** For a tree that {@link #dueTrees} has named. */
    DueSteps dueSteps(String rootId, long realMicros) {
        return dueSteps(rootId, requireNonNull(byRootId.get(rootId)).world.name, realMicros);
    }

    DueSteps dueSteps(String rootId, String world, long realMicros) {
        Schedule schedule = byRootId.get(rootId);
        return new DueSteps(schedule == null ? List.of() : schedule.dues, nowMicros(world, realMicros));
    }

    long lastSerial() {
        return lastSerial;
    }

    TransitBytes load() {
        return load;
    }

    private boolean isDue(Schedule schedule, long realMicros) {
        return !schedule.dues.isEmpty() && schedule.firstDueMicros() <= nowMicros(schedule.world.name, realMicros);
    }

    private void apply(Progress progress) {
        SimulatedMessage message = requireNonNull(messages.get(progress.messageId()));
        for (Step step : progress.steps()) {
            Schedule schedule = open(message, step.stop());
            Step queued = message.at(step.stop());
            if (queued != null) {
                schedule.dues.remove(DueStep.of(message, queued));
                busyUntilMicros.remove(message.stop(step.stop()).busId(), queued.freeAtMicros());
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
        WorldTraffic world = schedule.world;
        boolean isQueued = step.outcome() == Step.Outcome.QUEUED;
        if (isQueued) {
            schedule.dues.add(DueStep.of(message, step));
            busyUntilMicros.merge(message.stop(step.stop()).busId(), step.freeAtMicros(), Math::max);
            world.freeAtMicros = Math.max(world.freeAtMicros, step.freeAtMicros());
        }
        world.clockMicros =
                Math.max(world.clockMicros, isQueued ? message.publish().publishedMicros() : step.atMicros());
    }

    private Schedule open(SimulatedMessage message, int stop) {
        Bus bus = forest.withId(message.stop(stop).busId());
        String world = bus == null ? message.publish().world() : bus.world();
        Schedule schedule = byRootId.computeIfAbsent(
                bus == null ? NO_TREE + world : bus.root().id(),
                rootId -> new Schedule(rootId, worlds.computeIfAbsent(world, WorldTraffic::new)));
        if (open.add(schedule) && !schedule.dues.isEmpty()) {
            schedule.world.byFirstDue.remove(schedule);
        }
        return schedule;
    }

    private void closeAll() {
        for (Schedule schedule : open) {
            if (schedule.dues.isEmpty()) {
                byRootId.remove(schedule.rootId);
            } else {
                schedule.world.byFirstDue.add(schedule);
            }
        }
        open.forEach(schedule -> sort(schedule.world));
        open.clear();
    }

    private void sort(WorldTraffic world) {
        byRealDue.remove(world);
        if (world.byFirstDue.isEmpty()) {
            worlds.remove(world.name);
        } else {
            world.realDueMicros =
                    clockOf(world.name).realMicrosAt(world.byFirstDue.first().firstDueMicros());
            byRealDue.add(world);
        }
    }
}
