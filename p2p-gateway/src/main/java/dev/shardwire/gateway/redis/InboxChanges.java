package dev.shardwire.gateway.redis;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Tells the readers on this gateway when an inbox may have changed. */
final class InboxChanges {
    /** A type of its own, as a set of plain futures draws a warning about their equality. */
    private static final class Change extends CompletableFuture<Boolean> {}

    private final Map<String, Set<Change>> awaited = new HashMap<>();

    /** Completes with true at the next change. A reader that gives up completes it with false. */
    CompletableFuture<Boolean> next(String peer) {
        Change change = new Change();
        Set<Change> changes = awaited.computeIfAbsent(peer, unused -> new HashSet<>(2));
        changes.add(change);
        change.thenRun(() -> {
            if (changes.remove(change) && changes.isEmpty()) {
                awaited.remove(peer, changes);
            }
        });
        return change;
    }

    void announce(String peer) {
        Set<Change> changes = awaited.remove(peer);
        if (changes != null) {
            List.copyOf(changes).forEach(change -> change.complete(true));
        }
    }

    void announceIf(Predicate<String> isConcerned) {
        awaited.keySet().stream().filter(isConcerned).toList().forEach(this::announce);
    }
}
