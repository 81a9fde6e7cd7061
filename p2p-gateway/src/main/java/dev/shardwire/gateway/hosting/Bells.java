package dev.shardwire.gateway.hosting;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The readers on this gateway that wait for an inbox to change. */
final class Bells {
    private static final class Bell extends CompletableFuture<Boolean> {}

    private final Map<String, Set<Bell>> waiting = new HashMap<>();

    /** Completes with true at the next change. A reader that gives up completes it with false. */
    CompletableFuture<Boolean> next(String peer) {
        Bell bell = new Bell();
        Set<Bell> bells = waiting.computeIfAbsent(peer, unused -> new HashSet<>(2));
        bells.add(bell);
        bell.thenRun(() -> {
            if (bells.remove(bell) && bells.isEmpty()) {
                waiting.remove(peer, bells);
            }
        });
        return bell;
    }

    void ring(String peer) {
        Set<Bell> bells = waiting.remove(peer);
        if (bells != null) {
            List.copyOf(bells).forEach(bell -> bell.complete(true));
        }
    }

    void ringAll() {
        List.copyOf(waiting.keySet()).forEach(this::ring);
    }
}
