package dev.shardwire.system.bus;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.TestSocket;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;

/** A member that notes for how long it may take each job to be its own. It works only when it is told to. */
final class Worker {
    /** One job in so many hangs on its first attempt. */
    private static final int HANGS_ONE_IN = 997;

    /** A hold lasts until its deadline, unless its worker ends it or is killed. Losing the router does not end it. */
    private static final class Hold {
        final JsonNode job;
        final long fromNanos = System.nanoTime();
        long untilNanos;

        Hold(JsonNode job, long untilNanos) {
            this.job = job;
            this.untilNanos = untilNanos;
        }

        void end() {
            untilNanos = Math.min(untilNanos, System.nanoTime());
        }

        boolean overlaps(Hold other) {
            return !equals(other) && Math.max(fromNanos, other.fromNanos) < Math.min(untilNanos, other.untilNanos);
        }
    }

    /** What all workers have held and done, by the jobs' numbers. */
    static final class Ledger {
        final Set<Integer> done = new HashSet<>();
        private final Map<Integer, List<Hold>> holds = new HashMap<>();

        long repeatedJobs() {
            return holds.values().stream().filter(ofJob -> ofJob.size() > 1).count();
        }

        List<Integer> jobsWithTwoHolders() {
            return holds.entrySet().stream()
                    .filter(job -> job.getValue().stream()
                            .anyMatch(hold -> job.getValue().stream().anyMatch(hold::overlaps)))
                    .map(Map.Entry::getKey)
                    .toList();
        }
    }

    private final TestSocket socket;
    private final Ledger ledger;
    private final long clockZeroNanos;
    private final List<Hold> running = new ArrayList<>();
    private final List<Hold> hanging = new ArrayList<>();

    Worker(Http router, String bus, Ledger ledger) {
        this.ledger = ledger;
        socket = router.socket("/v1/ws?batch=true");
        long askedNanos = System.nanoTime();
        JsonNode joined = socket.ok(Jobs.member(bus, "ackSeconds", 3, "maxAttempts", 100));
        clockZeroNanos =
                askedNanos - TimeUnit.MILLISECONDS.toNanos(joined.path("nowMs").asLong() + 1);
    }

    /** Finishes the jobs that it started last time, and starts those that have come since. */
    void work() {
        if (!running.isEmpty() && isConnected()) {
            running.forEach(Hold::end);
            running.forEach(hold -> ledger.done.add(hold.job.path("data").asInt()));
            try {
                socket.send(
                        running.stream().map(hold -> Jobs.step("ack", hold.job)).toList());
            } catch (UncheckedIOException routerKilled) {
                socket.abort();
            }
            running.clear();
        }
        socket.poll("message", Duration.ofMillis(1)).ifPresent(this::start);
        socket.drain().stream().filter(frame -> frame.has("attempt")).forEach(this::start);
    }

    void awaitJob() {
        if (running.isEmpty()) {
            start(socket.await("message"));
        }
    }

    boolean isConnected() {
        return socket.isOpen();
    }

    void kill() {
        if (isConnected()) {
            running.forEach(Hold::end);
            hanging.forEach(Hold::end);
        }
        socket.abort();
    }

    private void start(JsonNode job) {
        int number = job.path("data").asInt();
        var hold = new Hold(
                job,
                clockZeroNanos
                        + TimeUnit.MILLISECONDS.toNanos(job.path("deadlineMs").asLong()));
        ledger.holds.computeIfAbsent(number, first -> new ArrayList<>()).add(hold);
        (number % HANGS_ONE_IN == 0 && job.path("attempt").asInt() == 1 ? hanging : running).add(hold);
    }
}
