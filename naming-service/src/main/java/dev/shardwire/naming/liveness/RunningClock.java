package dev.shardwire.naming.liveness;

import java.util.function.LongSupplier;

/**
 * The time by which leases and sessions end. It runs only while this replica's writes go through, since only then could
 * an owner have shown that it is alive.
 */
final class RunningClock {
    /** How long it runs on after a confirmed write; comfortably more than the time between two beats. */
    private static final long COAST_MS = 500;

    private static final long OUTAGE_MS = 1_000;

    private final LongSupplier monotonicMs;
    private final long graceMs;
    private boolean started;
    private long confirmedAtMs;
    private long bankedMs;
    private long sparedUntilMs;

    RunningClock(LongSupplier monotonicMs, long graceMs) {
        this.monotonicMs = monotonicMs;
        this.graceMs = graceMs;
    }

    long nowMs() {
        return started ? bankedMs + Math.min(sinceConfirmedMs(), COAST_MS) : 0;
    }

    void onConfirmed() {
        bankedMs = nowMs();
        if (started && sinceConfirmedMs() > OUTAGE_MS) {
            // Owners backed off or hung up meanwhile, and the longer it lasted, the longer they need to come back.
            sparedUntilMs = Math.max(sparedUntilMs, bankedMs + Math.min(sinceConfirmedMs(), graceMs));
        }
        started = true;
        confirmedAtMs = monotonicMs.getAsLong();
    }

    boolean hasPassed(long deadlineMs) {
        return started && sinceConfirmedMs() <= COAST_MS && nowMs() >= Math.max(deadlineMs, sparedUntilMs);
    }

    private long sinceConfirmedMs() {
        return monotonicMs.getAsLong() - confirmedAtMs;
    }
}
