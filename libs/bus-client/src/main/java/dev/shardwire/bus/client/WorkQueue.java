package dev.shardwire.bus.client;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A queue to take jobs from, and how.
 *
 * @param bus a path or an id
 * @param prefetch how many jobs this worker holds and runs at once
 * @param ackTime how long a job stays with a worker that has stopped answering; null for the router's 30 s
 * @param maxAttempts after how many attempts a job is dropped; null for the router's 5
 */
public record WorkQueue(
        String bus,
        String pattern,
        String name,
        int prefetch,
        @Nullable Duration ackTime,
        @Nullable Integer maxAttempts) {
    private static final int DEFAULT_PREFETCH = 16;

    public static WorkQueue of(String bus, String pattern, String name) {
        return new WorkQueue(bus, pattern, name, DEFAULT_PREFETCH, null, null);
    }

    public WorkQueue withPrefetch(int jobs) {
        return new WorkQueue(bus, pattern, name, jobs, ackTime, maxAttempts);
    }

    public WorkQueue withAckTime(Duration limit) {
        return new WorkQueue(bus, pattern, name, prefetch, limit, maxAttempts);
    }

    public WorkQueue withMaxAttempts(int attempts) {
        return new WorkQueue(bus, pattern, name, prefetch, ackTime, attempts);
    }
}
