package dev.shardwire.bus.commit;

import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.State;
import dev.shardwire.wire.Epoch;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The requests that wait for a world's steps up to some time to be in the log. */
final class StepWaiters {
    private record Waiter(Epoch epoch, String world, long untilMicros, CompletableFuture<Cursor> result) {}

    private List<Waiter> waiting = new ArrayList<>();

    void add(State state, String world, long untilMicros, CompletableFuture<Cursor> result) {
        answerOrKeep(new Waiter(state.epoch(), world, untilMicros, result), state);
    }

    void stateChanged(State state) {
        if (!waiting.isEmpty()) {
            takeAll().forEach(waiter -> answerOrKeep(waiter, state));
        }
    }

    void fail(Refusal refusal) {
        takeAll().forEach(waiter -> waiter.result.completeExceptionally(refusal));
    }

    private List<Waiter> takeAll() {
        List<Waiter> all = waiting;
        waiting = new ArrayList<>();
        return all;
    }

    private void answerOrKeep(Waiter waiter, State state) {
        if (!waiter.epoch.equals(state.epoch())) {
            waiter.result.completeExceptionally(
                    Refusal.unavailable("Redis may have lost its last writes. Read the world, and try again."));
        } else if (state.traffic().nextDueMicros(waiter.world) > waiter.untilMicros) {
            waiter.result.complete(state.head());
        } else {
            waiting.add(waiter);
        }
    }
}
