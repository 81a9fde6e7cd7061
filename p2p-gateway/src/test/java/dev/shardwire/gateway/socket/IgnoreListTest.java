package dev.shardwire.gateway.socket;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.gateway.delivery.ThrottleMode;
import dev.shardwire.gateway.redis.HostedPeers;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class IgnoreListTest {
    private final List<Runnable> retries = new ArrayList<>();

    private boolean redisIsUp;
    private final IgnoreList list = new IgnoreList(this::describe, retries::add, holdsAny -> {});

    @Test
    void theListIsReadAgainUntilRedisAnswers() {
        list.reload();
        list.reload();
        assertThat(retries).hasSize(1);

        retries.remove(0).run();
        assertThat(list.contains("Gríma")).isFalse();

        redisIsUp = true;
        retries.remove(0).run();
        assertThat(list.contains("Gríma")).isTrue();
        assertThat(retries).isEmpty();
    }

    private CompletableFuture<Optional<HostedPeers.Details>> describe() {
        return redisIsUp
                ? CompletableFuture.completedFuture(
                        Optional.of(new HostedPeers.Details(ThrottleMode.DEFAULT, 0, 0, List.of("Gríma"))))
                : CompletableFuture.failedFuture(Refusal.unavailable("Redis is away."));
    }
}
