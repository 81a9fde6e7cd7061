package dev.shardwire.gateway.socket;

import dev.shardwire.gateway.Refresher;
import dev.shardwire.gateway.redis.HostedPeers;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The senders that one socket ignores. For a hosted peer it is a copy of the list in Redis, which guards only its inbox. */
final class IgnoreList {
    private final Refresher loading;
    private final Consumer<Boolean> onChange;

    private Set<String> senders = Set.of();
    private boolean isAwaited;

    /** @param onChange hears whether it may now hold anybody */
    IgnoreList(
            Supplier<CompletableFuture<Optional<HostedPeers.Details>>> describe,
            Consumer<Runnable> retryLater,
            Consumer<Boolean> onChange) {
        this.onChange = onChange;
        loading = new Refresher(
                () -> describe.get()
                        .thenAccept(
                                found -> found.map(HostedPeers.Details::ignore).ifPresent(this::replace)),
                retryLater);
    }

    boolean contains(String sender) {
        return senders.contains(sender);
    }

    /** Whether the peer must look offline to this one, as it must to all while its list is on the way. */
    boolean hidesFrom(String other) {
        return isAwaited || contains(other);
    }

    boolean isAwaited() {
        return isAwaited;
    }

    void await() {
        isAwaited = true;
        onChange.accept(true);
    }

    void replace(List<String> peers) {
        Set<String> next = Set.copyOf(peers);
        if (isAwaited || !next.equals(senders)) {
            senders = next;
            isAwaited = false;
            onChange.accept(!next.isEmpty());
        }
    }

    /** Reads a hosted peer's list, and keeps trying until that works. */
    CompletableFuture<Void> reload() {
        return loading.refresh();
    }
}
