package dev.shardwire.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RefresherTest {
    private final List<CompletableFuture<Void>> attempts = new ArrayList<>();
    private final List<Runnable> retries = new ArrayList<>();
    private final Refresher refresher = new Refresher(this::attempt, retries::add);

    @Test
    void thoseWhoAskDuringAnAttemptShareTheNext() {
        CompletableFuture<Void> first = refresher.refresh();
        List<CompletableFuture<Void>> later = List.of(refresher.refresh(), refresher.refresh());
        attempts.get(0).complete(null);
        assertThat(first).isCompleted();
        assertThat(later).noneMatch(CompletableFuture::isDone);

        attempts.get(1).complete(null);
        assertThat(later).allMatch(CompletableFuture::isDone);
        assertThat(attempts).hasSize(2);
    }

    @Test
    void aFailureIsReportedAndTriedAgainUntilItIsStopped() {
        CompletableFuture<Void> outcome = refresher.refresh();
        attempts.get(0).completeExceptionally(Refusal.unavailable("Redis is away."));
        assertThat(outcome).isCompletedExceptionally();
        retries.remove(0).run();
        attempts.get(1).completeExceptionally(Refusal.unavailable("Redis is away."));

        refresher.stop();
        retries.remove(0).run();
        assertThat(attempts).hasSize(2);
    }

    private CompletableFuture<Void> attempt() {
        attempts.add(new CompletableFuture<>());
        return attempts.get(attempts.size() - 1);
    }
}
