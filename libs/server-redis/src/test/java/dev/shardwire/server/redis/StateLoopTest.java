package dev.shardwire.server.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Hooks;

class StateLoopTest {
    @AutoClose
    private final StateLoop loop = new StateLoop();

    @AfterEach
    void resetHooks() {
        Hooks.resetOnErrorDropped();
    }

    @Test
    void aFailureReachesTheCallerOrNobodyIfTheCallerHasGone() {
        List<Throwable> logged = new CopyOnWriteArrayList<>();
        Hooks.onErrorDropped(logged::add);
        var work = new CompletableFuture<String>();
        var failure = new IllegalStateException();

        loop.call(() -> work).subscribe().dispose();
        work.completeExceptionally(failure);

        assertThatThrownBy(loop.call(() -> work)::block).isSameAs(failure);
        assertThat(logged).isEmpty();
    }
}
