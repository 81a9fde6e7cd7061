package dev.shardwire.bus.commit;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.log.State;
import dev.shardwire.bus.simulation.SimulationPlan;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A batch of submissions or, with none, the simulated steps that are due. */
final class PublishJob implements Job {
    private final PublishQueue queue;
    private final PublishQueue.Lane lane;
    private final List<Submission> submissions;
    private final SimulationPlan.Bounds bounds;
    private final Consumer<Dropped> drops;
    private final Conflicts conflicts = new Conflicts();
    /** For each submission planned so far; empty for one that was refused. */
    private final List<List<MessageId>> ids = new ArrayList<>();

    private final Map<Integer, Refusal> refusals = new HashMap<>();
    private @Nullable PublishPlan plan;

    /** The last submissions go back to their lane if the entry is committed without room for them. */
    PublishJob(
            PublishQueue queue,
            PublishQueue.Lane lane,
            List<Submission> submissions,
            SimulationPlan.Bounds bounds,
            Consumer<Dropped> drops) {
        this.queue = queue;
        this.lane = lane;
        this.submissions = submissions;
        this.bounds = bounds;
        this.drops = drops;
    }

    @Override
    public Write plan(State state, long nowMicros) {
        PublishPlan attempt = new PublishPlan(state, nowMicros, bounds, conflicts);
        plan = attempt;
        ids.clear();
        refusals.clear();
        if (submissions.isEmpty()) {
            attempt.takeDueSteps();
        }
        for (Submission submission : submissions) {
            // Redis stores an entry's values before it clears any, whatever their order.
            if (attempt.isFull()
                    || submission.clears() != submissions.get(0).clears()
                    || (submission.isSimulatedIn(state.forest()) && !attempt.makeWayFor(submission))) {
                break;
            }
            try {
                submission.pending().requireUninterrupted();
                ids.add(attempt.add(submission));
            } catch (Refusal refusal) {
                refusals.put(ids.size(), refusal);
                ids.add(List.of());
            }
        }
        return attempt.finish();
    }

    @Override
    public void learn(CommitResult result) {
        requireNonNull(plan).learn(result);
    }

    @Override
    public void committed(String idPrefix) {
        List<Submission> left = submissions.subList(ids.size(), submissions.size());
        queue.putBack(lane, left);
        left.clear();
        queue.answered(lane, submissions);
        requireNonNull(plan).committed(idPrefix).forEach(drops);
        for (int i = 0; i < submissions.size(); i++) {
            Refusal refusal = refusals.isEmpty() ? null : refusals.get(i);
            if (refusal == null) {
                submissions.get(i).callback().accepted(ids.get(i), idPrefix);
            } else {
                submissions.get(i).callback().refused(refusal);
            }
        }
    }

    @Override
    public void fail(Refusal refusal) {
        queue.answered(lane, submissions);
        submissions.forEach(submission -> submission.fail(refusal));
    }
}
