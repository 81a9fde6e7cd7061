package dev.shardwire.bus.commit;

import dev.shardwire.bus.topology.Unclaimed;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A request that plans its change on an edit of type {@code E}. Those that only create may share a log entry. */
record EditRequest<E, T>(Function<E, T> planner, boolean onlyCreates, CompletableFuture<T> result) {
    private static final int MAX_CREATIONS = 1000;

    /** Takes those that make up the next entry. */
    static <E> List<EditRequest<E, ?>> takeNext(Deque<EditRequest<E, ?>> waiting) {
        List<EditRequest<E, ?>> taken = new ArrayList<>(List.of(waiting.remove()));
        while (taken.get(0).onlyCreates
                && taken.size() < MAX_CREATIONS
                && !waiting.isEmpty()
                && waiting.element().onlyCreates) {
            taken.add(waiting.remove());
        }
        return taken;
    }

    /** Returns what answers it, once the plan is in the log. */
    Runnable plan(E edit) {
        try {
            T value = planner.apply(edit);
            return () -> result.complete(value);
        } catch (Refusal | Unclaimed notPlanned) {
            return () -> result.completeExceptionally(notPlanned);
        }
    }
}
