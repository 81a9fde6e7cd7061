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
record EditJob(List<Edit<?>> edits, Committer.Bounds bounds, List<Runnable> answers) implements Job {
    record Edit<T>(Function<Workbench, T> planner, boolean onlyCreates, CompletableFuture<T> result) {
        Runnable plan(Workbench workbench) {
            try {
                T value = planner.apply(workbench);
                return () -> result.complete(value);
            } catch (Refusal refusal) {
                return () -> result.completeExceptionally(refusal);
            }
        }
    }

    EditJob(List<Edit<?>> edits, Committer.Bounds bounds) {
        this(edits, bounds, new ArrayList<>());
    }

    @Override
    public Write plan(State state, long nowMicros) {
        Forest forest = state.forest();
        Workbench workbench = new Workbench(
                forest,
                new Reshaper(forest, bounds.maxDepth()),
                new Creations(forest, EditJob::newId, bounds.maxDepth(), bounds.maxBuses()),
                nowMicros);
        answers.clear();
        edits.forEach(edit -> answers.add(edit.plan(workbench)));
        return workbench.finish();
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
