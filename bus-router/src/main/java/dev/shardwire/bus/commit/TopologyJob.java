package dev.shardwire.bus.commit;

import dev.shardwire.bus.log.State;
import dev.shardwire.bus.topology.Creations;
import dev.shardwire.bus.topology.Forest;
import dev.shardwire.bus.topology.Reshaper;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;

/** Many creations, or one other change to the topology. */
record TopologyJob(List<Edit<?>> edits, Committer.Bounds bounds, List<Runnable> answers) implements Job {
    record Edit<T>(Function<TopologyEdit, T> planner, boolean onlyCreates, CompletableFuture<T> result) {
        Runnable plan(TopologyEdit edit) {
            try {
                T value = planner.apply(edit);
                return () -> result.complete(value);
            } catch (Refusal refusal) {
                return () -> result.completeExceptionally(refusal);
            }
        }
    }

    TopologyJob(List<Edit<?>> edits, Committer.Bounds bounds) {
        this(edits, bounds, new ArrayList<>());
    }

    @Override
    public Write plan(State state, long nowMicros) {
        Forest forest = state.forest();
        TopologyEdit edit = new TopologyEdit(
                forest,
                new Reshaper(forest, bounds.maxDepth()),
                new Creations(forest, TopologyJob::newId, bounds.maxDepth(), bounds.maxBuses()),
                nowMicros);
        answers.clear();
        edits.forEach(request -> answers.add(request.plan(edit)));
        return edit.finish();
    }

    @Override
    public void committed(String idPrefix) {
        answers.forEach(Runnable::run);
    }

    @Override
    public void fail(Refusal refusal) {
        edits.forEach(edit -> edit.result.completeExceptionally(refusal));
    }

    /** Random, so that an id from before Redis lost its data names nothing rather than another bus. */
    private static String newId() {
        return "b" + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }
}
