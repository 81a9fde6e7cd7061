package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.redis.HostedPeers;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The senders that one socket ignores. For a hosted peer it is a copy, used for groups, of the list in Redis. */
final class IgnoreList {
    private final Supplier<CompletableFuture<Optional<HostedPeers.Details>>> describe;
    private final Consumer<Runnable> retryLater;
    private Set<String> senders = Set.of();
    private boolean retryIsDue;

    IgnoreList(Supplier<CompletableFuture<Optional<HostedPeers.Details>>> describe, Consumer<Runnable> retryLater) {
        this.describe = describe;
        this.retryLater = retryLater;
    }

    boolean contains(String sender) {
        return senders.contains(sender);
    }

    void replace(List<String> peers) {
        senders = Set.copyOf(peers);
    }

    /** Reads a hosted peer's list, and keeps trying until that works. */
    void reload() {
        describe.get().whenComplete((found, failure) -> {
            if (failure == null) {
                found.map(HostedPeers.Details::ignore).ifPresent(this::replace);
            } else if (!retryIsDue) {
                retryIsDue = true;
                retryLater.accept(() -> {
                    retryIsDue = false;
                    reload();
                });
            }
        });
    }
}
