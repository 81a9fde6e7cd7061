package dev.shardwire.naming.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.wire.memory.MemoryBudget;
import dev.shardwire.wire.memory.Pool;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ListingThreadsTest {
    private final Pool pool = new MemoryBudget(1 << 30, made -> {}).pool("listing-requests", 1 << 20);

    @AutoClose
    final ListingThreads threads = new ListingThreads(pool);

    @Test
    void aCallerWithAFullShareIsRefusedAndAnotherOvertakesItsListings() {
        Semaphore mayFinish = new Semaphore(0);
        assertThatThrownBy(() -> {
                    for (int i = 0; i < 10_000; i++) {
                        threads.execute("greedy", mayFinish::acquireUninterruptibly);
                    }
                })
                .hasMessageContaining("Too many of your listings");

        CompletableFuture<Long> greedyBytesLeft = new CompletableFuture<>();
        threads.execute("modest", () -> greedyBytesLeft.complete(pool.heldBytes("greedy")));
        mayFinish.release(10);

        assertThat(greedyBytesLeft.orTimeout(30, TimeUnit.SECONDS).join()).isPositive();
        mayFinish.release(10_000);
    }
}
