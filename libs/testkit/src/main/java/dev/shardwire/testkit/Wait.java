package dev.shardwire.testkit;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Polls for a condition. A connection that fails meanwhile counts as "not yet". */
final class Wait {
    /** Long enough for a busy machine; only a failing test waits it out. */
    static final Duration PATIENCE = Duration.ofSeconds(20);

    private Wait() {}

    static void until(String what, BooleanSupplier condition) {
        until(() -> what, PATIENCE, condition);
    }

    static void until(Supplier<String> what, Duration patience, BooleanSupplier condition) {
        long deadline = System.nanoTime() + patience.toNanos();
        UncheckedIOException lastFailure = null;
        while (System.nanoTime() - deadline < 0) {
            try {
                if (condition.getAsBoolean()) {
                    return;
                }
            } catch (UncheckedIOException e) {
                lastFailure = e;
            }
            Unchecked.run(() -> Thread.sleep(20));
        }
        throw new AssertionError("Waited " + patience.toMillis() + " ms for " + what.get(), lastFailure);
    }
}
