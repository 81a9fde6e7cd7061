package dev.shardwire.server.web.socket;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

/** The clock of {@code nowMs} and {@code deadlineMs}. It never steps, and goes on while this process is frozen. */
public final class ServiceClock {
    private static final long START_MILLIS = System.currentTimeMillis();
    private static final long START_NANOS = System.nanoTime();

    private ServiceClock() {}

    public static long nowMs() {
        return START_MILLIS + NANOSECONDS.toMillis(System.nanoTime() - START_NANOS);
    }
}
