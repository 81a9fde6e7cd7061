package dev.shardwire.bus.simulation;

import java.util.Comparator;
import java.util.Iterator;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The schedules of one world, while it has anything in transit. */
final class WorldTraffic {
    static final Comparator<WorldTraffic> BY_REAL_DUE =
            Comparator.<WorldTraffic>comparingLong(world -> world.realDueMicros).thenComparing(world -> world.name);

    final String name;
    final NavigableSet<Schedule> byFirstDue = new TreeSet<>(Schedule.BY_FIRST_DUE);

    /** When its clock will reach its first step, in real time. */
    long realDueMicros;

    /** The time of its latest event. Nothing may be planned before it, whatever a replica's clock says. */
    long clockMicros;

    /** When the last of its buses will be free. */
    long freeAtMicros;

    /** The last log entry that took steps of this world. */
    long servedInEntry;

    WorldTraffic(String name) {
        this.name = name;
    }

    /** The roots of the trees that have steps due, starting with the one that has waited longest for an entry. */
    Iterator<String> dueTrees(long nowMicros) {
        return byFirstDue.stream()
                .takeWhile(schedule -> schedule.firstDueMicros() <= nowMicros)
                .sorted(Comparator.comparingLong(schedule -> schedule.servedInEntry))
                .map(schedule -> schedule.rootId)
                .iterator();
    }
}
