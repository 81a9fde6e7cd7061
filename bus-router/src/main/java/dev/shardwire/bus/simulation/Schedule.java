package dev.shardwire.bus.simulation;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;

/** The steps to come on the buses of one tree. A step queues only on linked buses, so no other tree's can affect them. */
final class Schedule {
    static final Comparator<Schedule> BY_FIRST_DUE =
            Comparator.comparingLong(Schedule::firstDueMicros).thenComparing(schedule -> schedule.rootId);

    final String rootId;
    final WorldTraffic world;
    final NavigableSet<DueStep> dues = new TreeSet<>(DueStep.ORDER);

    /** The last log entry that took steps of this tree. */
    long servedInEntry;

    /** Whether that entry had no room for all that were due. */
    boolean wasCutShort;

    Schedule(String rootId, WorldTraffic world) {
        this.rootId = rootId;
        this.world = world;
    }

    long firstDueMicros() {
        return dues.first().atMicros();
    }
}
