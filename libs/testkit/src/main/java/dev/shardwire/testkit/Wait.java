package dev.shardwire.testkit;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Polls for a condition. A connection that fails meanwhile counts as "not yet". */
final class Wait {
    /** Long enough for a busy machine; only a failing test waits it out. */
    static final Duration PATIENCE = Duration.ofSeconds(20);

    private static final long MIN_PAUSE_MILLIS = 10;
    private static final long MAX_PAUSE_MILLIS = 100;

    private Wait() {}

    static void until(String what, BooleanSupplier condition) {
        until(() -> what, PATIENCE, condition);
    }

    static void until(Supplier<String> what, Duration patience, BooleanSupplier condition) {
        long start = System.nanoTime();
        long deadline = start + patience.toNanos();
        UncheckedIOException lastFailure = null;
        while (System.nanoTime() - deadline < 0) {
            try {
                if (condition.getAsBoolean()) {
                    return;
                }
            } catch (UncheckedIOException e) {
                lastFailure = e;
            }
            // A long wait is mostly for a process that needs the processor more than the polls do.
            long tenth = Duration.ofNanos(System.nanoTime() - start).toMillis() / 10;
            Unchecked.run(() -> Thread.sleep(Math.max(MIN_PAUSE_MILLIS, Math.min(tenth, MAX_PAUSE_MILLIS))));
        }
        throw new AssertionError("Waited " + patience.toMillis() + " ms for " + what.get(), lastFailure);
    }
}
