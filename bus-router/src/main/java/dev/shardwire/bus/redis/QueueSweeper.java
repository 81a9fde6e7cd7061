package dev.shardwire.bus.redis;

import dev.shardwire.bus.commit.Committer;
import dev.shardwire.bus.commit.PendingWrites;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Closes a partition's expired queues, and announces and drops the jobs that were given up. Every router does so
 * when a heartbeat shows that there are any, and Redis lets one of them win. On the state loop.
 */
final class QueueSweeper {
    static final Duration INTERVAL = Duration.ofMillis(250);

    private final RedisQueues queues;
    private final Committer committer;
    private final PendingWrites pending = new PendingWrites(null);
    private boolean isBusy;

    QueueSweeper(RedisQueues queues, Committer committer) {
        this.queues = queues;
        this.committer = committer;
    }

    void sweepIfDue() {
        if (!isBusy && queues.needsSweeping()) {
            isBusy = true;
            sweep();
        }
    }

    /** What fails stays in Redis, and the next heartbeat shows it again. */
    private void sweep() {
        queues.sweep().thenCompose(this::commit).whenComplete((foundAny, failure) -> {
            if (failure == null && foundAny) {
                sweep();
            } else {
                isBusy = false;
            }
        });
    }

    private CompletableFuture<Boolean> commit(RedisQueues.Sweepings found) {
        if (found.expired().isEmpty() && found.dropping().isEmpty()) {
            return CompletableFuture.completedFuture(false);
        }
        return committer.editQueues(pending, edit -> {
            found.dropping().forEach(edit::drop);
            found.expired().forEach(edit::expire);
            return true;
        });
    }
}
