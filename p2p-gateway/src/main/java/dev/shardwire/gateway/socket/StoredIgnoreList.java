package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.redis.HostedPeers;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Keeps a socket's copy of a hosted peer's ignore list. Redis applies the list to the inbox, and the copy to groups. */
final class StoredIgnoreList {
    private final Supplier<CompletableFuture<Optional<HostedPeers.Details>>> describe;
    private final Consumer<List<String>> onLoaded;
    private final Consumer<Runnable> retryLater;
    private boolean retryIsDue;

    StoredIgnoreList(
            Supplier<CompletableFuture<Optional<HostedPeers.Details>>> describe,
            Consumer<List<String>> onLoaded,
            Consumer<Runnable> retryLater) {
        this.describe = describe;
        this.onLoaded = onLoaded;
        this.retryLater = retryLater;
    }

    /** Reads the list, and keeps trying until that works. */
    void refresh() {
        describe.get().whenComplete((found, failure) -> {
            if (failure == null) {
                found.map(HostedPeers.Details::ignore).ifPresent(onLoaded);
            } else if (!retryIsDue) {
                retryIsDue = true;
                retryLater.accept(() -> {
                    retryIsDue = false;
                    refresh();
                });
            }
        });
    }
}
