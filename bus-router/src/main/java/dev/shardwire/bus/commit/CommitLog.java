package dev.shardwire.bus.commit;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** The shared log as one replica sees it. Calls, callbacks and futures all belong to the state loop. */
public interface CommitLog {

    /** Redis's clock, so that all replicas share one. */
    long nowMicros();

    /** Commits a write, and brings this replica up to date whatever the result. */
    CompletableFuture<CommitResult> commit(Write write, long plannedOnEntry);

    void after(Duration delay, Runnable task);
}
