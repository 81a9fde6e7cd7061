package dev.shardwire.gateway.socket;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.gateway.delivery.Pace;
import dev.shardwire.gateway.redis.HostedPeers;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class StoredIgnoreListTest {
    private final List<Runnable> retries = new ArrayList<>();
    private final List<List<String>> loaded = new ArrayList<>();
    private boolean redisIsUp;
    private final StoredIgnoreList list = new StoredIgnoreList(this::describe, loaded::add, retries::add);

    @Test
    void theListIsReadAgainUntilRedisAnswers() {
        list.refresh();
        list.refresh();
        assertThat(retries).hasSize(1);

        retries.remove(0).run();
        assertThat(loaded).isEmpty();

        redisIsUp = true;
        retries.remove(0).run();
        assertThat(loaded).containsExactly(List.of("Gríma"));
        assertThat(retries).isEmpty();
    }

    private CompletableFuture<Optional<HostedPeers.Details>> describe() {
        return redisIsUp
                ? CompletableFuture.completedFuture(
                        Optional.of(new HostedPeers.Details(Pace.DEFAULT, 0, 0, List.of("Gríma"))))
                : CompletableFuture.failedFuture(Refusal.unavailable("Redis is away."));
    }
}
