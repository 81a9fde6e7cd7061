package dev.shardwire.server.redis;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Times the calls of scripts that may write. One call carries a whole batch. Use it on the state loop. */
final class CommitTimer {
    private final MeterRegistry meters;
    private final Map<Script, Timer> successes = new HashMap<>();
    private final Map<Script, Timer> failures = new HashMap<>();

    CommitTimer(MeterRegistry meters) {
        this.meters = meters;
    }

    void record(Script script, boolean succeeded, long micros) {
        if (script.mayWrite()) {
            (succeeded ? successes : failures)
                    .computeIfAbsent(
                            script,
                            first -> Timer.builder("shardwire.commits")
                                    .description("Time from sending a batch of writes to Redis until its reply")
                                    .tags("script", script.name(), "outcome", succeeded ? "success" : "failure")
                                    .register(meters))
                    .record(micros, TimeUnit.MICROSECONDS);
        }
    }
}
