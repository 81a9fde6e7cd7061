package dev.shardwire.bus.worker;

import dev.shardwire.bus.delivery.OutgoingMessage;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.Refusal;

/** Where one member's jobs go. Called on the state loop. */
public interface JobOutlet {
    /** False if there is no room for it. */
    boolean offer(BusPath bus, OutgoingMessage job, int attempt, long deadlineMillis);

    /** While it is, the member takes no jobs. */
    boolean isFull();

    /** How many more it can take, if it has a limit of its own. At least 1 unless it is full. */
    default int room() {
        return Integer.MAX_VALUE;
    }

    /** Follows each run of jobs. */
    void flush();

    /** The member has just asked for jobs, and has been offered all that were waiting. */
    default void emptied() {}

    void whenDrained(Runnable resume);

    /** Redis may have lost jobs. */
    void gap(Epoch epoch);

    /**
     * This replica has been without Redis for a while.
     *
     * @param isAlone whether other partitions still work
     */
    void stale(boolean isAlone);

    /** The member has ended, because Redis has lost its queue. The bus is still there. */
    void queueLost();

    void ended(Refusal why);
}
