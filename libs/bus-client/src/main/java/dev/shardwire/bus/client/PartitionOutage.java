package dev.shardwire.bus.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.wire.json.Frame;
import java.util.function.BooleanSupplier;

/**
 * Decides when to leave a router that serves only some of its partitions. Nearly always the others are away for every
 * router, and moving would only disturb the worlds that work. But the fault may be in this router's link to one Redis, so
 * the client tries another now and then, ever more rarely.
 */
final class PartitionOutage {
    static final int NO_PARTITION = -1;
    /** Stands for the partition of a 503 that names none, while the client stays for the sake of its jobs. */
    static final int EVERY_PARTITION = -2;

    /** Longer than a cluster's failover. */
    private static final long FIRST_PATIENCE_NANOS = SECONDS.toNanos(30);

    private static final long OVER_AFTER_NANOS = SECONDS.toNanos(5);

    private final Runnable move;
    private final long firstPatienceNanos;
    private long patienceNanos;
    private long moveAtNanos;
    private long lastRefusalNanos;

    /** @param spread from 0 to 1. It lengthens the wait, so that clients do not all move together */
    PartitionOutage(Runnable move, double spread) {
        firstPatienceNanos = (long) (FIRST_PATIENCE_NANOS * (1 + spread));
        this.move = move;
    }

    /** The partition that a 503 is confined to. A router with only one names none, nor does one that has lost them all. */
    static int partitionOf(Frame error, BooleanSupplier holdsJobs) {
        if (error.integer("status", 0) != 503) {
            return NO_PARTITION;
        }
        int named = (int) error.integer("partition", NO_PARTITION);
        return named == NO_PARTITION && holdsJobs.getAsBoolean() ? EVERY_PARTITION : named;
    }

    /** A call's 503 may only mean that its responder has gone, so nothing but an unbroken run of them counts. */
    void onAnswerToCall(Frame answer, long nowNanos) {
        if (answer.integer("status", 0) == 503) {
            onRefusal(nowNanos);
        } else {
            patienceNanos = 0;
        }
    }

    void onRefusal(long nowNanos) {
        boolean isNewOutage = patienceNanos == 0 || nowNanos - lastRefusalNanos > OVER_AFTER_NANOS;
        lastRefusalNanos = nowNanos;
        if (isNewOutage) {
            patienceNanos = firstPatienceNanos;
            moveAtNanos = nowNanos + patienceNanos;
        } else if (nowNanos - moveAtNanos >= 0) {
            patienceNanos *= 2;
            moveAtNanos = nowNanos + patienceNanos;
            move.run();
        }
    }
}
