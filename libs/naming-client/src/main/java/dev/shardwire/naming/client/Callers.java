package dev.shardwire.naming.client;

import dev.shardwire.wire.Refusal;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Calls that wait in line, where the answer to one also answers all before it. */
final class Callers<T> {
    /** Past this, in a long outage, the oldest stops waiting. What it asked for still stands. */
    static final int MAX_WAITING = 100_000;

    private final Queue<CompletableFuture<T>> waiting = new ArrayDeque<>(1);
    private long added;

    void add(CompletableFuture<T> caller) {
        waiting.add(caller);
        added++;
        if (waiting.size() > MAX_WAITING) {
            waiting.remove()
                    .completeExceptionally(Refusal.unavailable(MAX_WAITING
                            + " later calls are waiting for the naming service. This one will take effect with them."));
        }
    }

    /** The number of the latest call. */
    long last() {
        return added;
    }

    /** Callers that an answer's own callbacks add come later, and go on waiting. */
    void answerUpTo(long number, Consumer<CompletableFuture<T>> answer) {
        while (added - waiting.size() < number) {
            answer.accept(waiting.remove());
        }
    }
}
