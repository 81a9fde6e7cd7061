package dev.shardwire.bus.commit;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.log.State;
import dev.shardwire.bus.simulation.Advance;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A batch of submissions or, with none, the simulated steps that are due. */
final class PublishJob implements Job {
    private final List<Submission> submissions;
    private final Advance.Bounds bounds;
    private final Consumer<List<Submission>> putBack;
    private final Consumer<Dropped> drops;
    private final PublishPlan.Keys keys = new PublishPlan.Keys();
    private final List<Outcome> outcomes = new ArrayList<>();
    private @Nullable PublishPlan plan;

    private record Outcome(List<MessageId> ids, @Nullable Refusal refusal) {}

    /** @param putBack takes the last submissions, if they turn out not to fit */
    PublishJob(
            List<Submission> submissions,
            Advance.Bounds bounds,
            Consumer<List<Submission>> putBack,
            Consumer<Dropped> drops) {
        this.submissions = submissions;
        this.bounds = bounds;
        this.putBack = putBack;
        this.drops = drops;
    }

    @Override
    public Write plan(State state, long nowMicros) {
        PublishPlan attempt = new PublishPlan(state, nowMicros, bounds, keys);
        plan = attempt;
        outcomes.clear();
        if (submissions.isEmpty()) {
            attempt.simulate();
        }
        for (Submission submission : submissions) {
            if (isSimulated(submission) && !attempt.simulate()) {
                break;
            }
            try {
                outcomes.add(new Outcome(attempt.add(submission), null));
            } catch (Refusal refusal) {
                outcomes.add(new Outcome(List.of(), refusal));
            }
        }
        List<Submission> left = submissions.subList(outcomes.size(), submissions.size());
        putBack.accept(left);
        left.clear();
        return attempt.finish();
    }

    @Override
    public void learn(Verdict verdict) {
        if (verdict instanceof Verdict.KnownKeys known) {
            known.messageIds().forEach((key, id) -> keys.known.put(key, MessageId.parse(id)));
        } else if (verdict instanceof Verdict.TooManyKeys) {
            keys.full = true;
        } else if (verdict instanceof Verdict.Fenced fenced) {
            requireNonNull(plan).interrupt(fenced.token());
        }
    }

    @Override
    public void committed(String idPrefix) {

        requireNonNull(plan).committed(idPrefix).forEach(drops);

        for (int i = 0; i < submissions.size(); i++) {
            Outcome outcome = outcomes.get(i);
            if (outcome.refusal != null) {
                submissions.get(i).answer().refused(outcome.refusal);
                continue;
            }
            List<String> ids = new ArrayList<>(outcome.ids.size());
            for (MessageId id : outcome.ids) {
                ids.add(id.in(idPrefix).toString());
            }
            submissions.get(i).answer().accepted(ids);
        }
    }

    @Override
    public void fail(Refusal refusal) {
        submissions.forEach(submission -> submission.fail(refusal));
    }

    private static boolean isSimulated(Submission submission) {
        for (Publish publish : submission.publishes()) {
            if (publish.size() > 0) {
                return true;
            }
        }
        return false;
    }
}
