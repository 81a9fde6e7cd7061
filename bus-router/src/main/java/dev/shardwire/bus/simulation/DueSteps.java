package dev.shardwire.bus.simulation;

import java.util.Collection;
import java.util.Iterator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** One tree's steps as a plan works through them, oldest first: those of its schedule, and those that they lead to. */
final class DueSteps {
    private final long nowMicros;
    private final Iterator<DueStep> logged;
    private final PriorityQueue<DueStep> planned = new PriorityQueue<>(DueStep.ORDER);
    private @Nullable DueStep nextLogged;

    /** Whether the plan has started a message here whose first step is due at once. */
    boolean hasDueStart;

    DueSteps(Collection<DueStep> scheduled, long nowMicros) {
        this.nowMicros = nowMicros;
        logged = scheduled.iterator();
        nextLogged = logged.hasNext() ? logged.next() : null;
    }

    long nowMicros() {
        return nowMicros;
    }

    /** Null once none is due. */
    @Nullable
    DueStep peek() {
        DueStep next = planned.peek();
        if (next == null || (nextLogged != null && DueStep.ORDER.compare(nextLogged, next) < 0)) {
            next = nextLogged;
        }
        return next != null && next.atMicros() <= nowMicros ? next : null;
    }

    void remove(DueStep first) {
        if (first.equals(nextLogged)) {
            nextLogged = logged.hasNext() ? logged.next() : null;
        } else {
            planned.remove();
        }
    }

    void add(DueStep due) {
        planned.add(due);
    }
}
