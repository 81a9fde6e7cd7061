package dev.shardwire.bus.commit;

import dev.shardwire.bus.simulation.Traffic;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** Knows when simulated steps should next be committed, in real time, and wakes the committer then. */
final class StepTimer {
    private static final long PAUSE_AFTER_FAILURE_MICROS = 250_000;

    /** Never further ahead, so that timers cannot pile up and a correction of the clock is noticed. */
    private static final long LONGEST_SLEEP_MICROS = 1_000_000;

    private final CommitLog commitLog;
    private final Runnable onWake;
    private long nextDueMicros = Long.MAX_VALUE;
    private long pausedUntilMicros;
    private long wakeMicros = Long.MAX_VALUE;

    StepTimer(CommitLog commitLog, Runnable onWake) {
        this.commitLog = commitLog;
        this.onWake = onWake;
    }

    void follow(Traffic traffic) {
        nextDueMicros = traffic.nextDueRealMicros();
    }

    void pauseAfterFailure() {
        pausedUntilMicros = commitLog.nowMicros() + PAUSE_AFTER_FAILURE_MICROS;
    }

    boolean isDue() {
        return dueMicros() <= commitLog.nowMicros();
    }

    void wakeWhenDue() {
        if (nextDueMicros == Long.MAX_VALUE) {
            return;
        }
        long now = commitLog.nowMicros();
        long at = Math.min(dueMicros(), now + LONGEST_SLEEP_MICROS);
        if (at < wakeMicros) {
            wakeMicros = at;
            commitLog.after(Duration.of(Math.max(0, at - now), ChronoUnit.MICROS), () -> {
                if (wakeMicros == at) {
                    wakeMicros = Long.MAX_VALUE;
                    onWake.run();
                }
            });
        }
    }

    private long dueMicros() {
        return Math.max(nextDueMicros, pausedUntilMicros);
    }
}
