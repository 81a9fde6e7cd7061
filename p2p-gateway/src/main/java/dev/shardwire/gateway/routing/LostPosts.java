package dev.shardwire.gateway.routing;

import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.gateway.delivery.Stamp;
import dev.shardwire.gateway.delivery.StampClock;
import java.util.concurrent.CompletableFuture;

/**
 * Holds back the news that a send was lost on its way to its sender's home. That gateway may still accept it, with any
 * stamp up to its limit, so the sender must not go on before the limit has passed.
 */
public record LostPosts(StampClock clock, Timer timer) {
    public interface Timer {
        void after(long micros, Runnable task);
    }

    public <T> CompletableFuture<T> holdBack(CompletableFuture<T> answer, long latestStamp) {
        return answer.exceptionallyCompose(failure -> {
            CompletableFuture<T> told = new CompletableFuture<>();
            long waitMicros = Math.min(latestStamp, clock.limit()) + Stamp.CLOCK_ERROR_MICROS - clock.nowMicros();
            if (waitMicros > 0 && Outcome.failed(failure).wasCutOff()) {
                timer.after(waitMicros, () -> told.completeExceptionally(failure));
            } else {
                told.completeExceptionally(failure);
            }
            return told;
        });
    }
}
