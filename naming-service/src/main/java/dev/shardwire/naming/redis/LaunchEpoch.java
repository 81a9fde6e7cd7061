package dev.shardwire.naming.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.shardwire.server.redis.StateLoop;
import dev.shardwire.server.redis.Store;
import dev.shardwire.wire.Epoch;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** A replica that launches alone begins a new epoch; one that joins live replicas adopts theirs. */
final class LaunchEpoch {
    /** Replicas beat four times a second. No process starts so fast that its predecessor's last beat is this recent. */
    private static final long ALIVE_MS = 400;

    private static final long DEAD_MS = 2_000;
    private static final long ASK_AGAIN_MS = 100;

    private final Store store;
    private final Executor soon;
    private boolean done;

    LaunchEpoch(Store store, StateLoop loop) {
        this.store = store;
        this.soon = CompletableFuture.delayedExecutor(ASK_AGAIN_MS, MILLISECONDS, loop);
    }

    CompletableFuture<?> once() {
        return done ? CompletableFuture.completedFuture(true) : decide().thenRun(() -> done = true);
    }

    private CompletableFuture<Epoch> decide() {
        return store.run(Scripts.LAUNCH, List.of(DEAD_MS)).thenCompose(result -> {
            Epoch epoch = result.position().epoch();
            boolean epochIsUsed = result.reply().get(0).number() == 1;
            long sinceBeatMs = result.reply().get(1).number();
            if (!epochIsUsed || (sinceBeatMs >= 0 && sinceBeatMs < ALIVE_MS)) {
                return CompletableFuture.completedFuture(epoch);
            }
            return sinceBeatMs < 0
                    ? store.newEpoch(epoch)
                    : CompletableFuture.completedFuture(epoch).thenComposeAsync(same -> decide(), soon);
        });
    }
}
