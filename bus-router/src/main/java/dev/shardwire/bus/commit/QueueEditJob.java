package dev.shardwire.bus.commit;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.log.State;
import dev.shardwire.wire.Refusal;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Many requests that open queues, or one that removes something. */
final class QueueEditJob implements Job {
    private final List<EditRequest<QueueEdit, ?>> requests;
    private final QueueEdit.Bounds bounds;
    private final Consumer<Dropped> drops;
    private final Conflicts conflicts = new Conflicts();
    private List<Runnable> answers = List.of();
    private @Nullable QueueEdit edit;

    QueueEditJob(List<EditRequest<QueueEdit, ?>> requests, QueueEdit.Bounds bounds, Consumer<Dropped> drops) {
        this.requests = requests;
        this.bounds = bounds;
        this.drops = drops;
    }

    @Override
    public Write plan(State state, long nowMicros) {
        var attempt = new QueueEdit(state, nowMicros, bounds, conflicts);
        edit = attempt;
        answers = requests.stream().map(request -> request.plan(attempt)).toList();
        return attempt.finish();
    }

    @Override
    public void learn(CommitResult result) {
        requireNonNull(edit).learn(result);
    }

    @Override
    public void committed(String idPrefix) {
        requireNonNull(edit).dropped().forEach(dropped -> drops.accept(dropped.in(idPrefix)));
        answers.forEach(Runnable::run);
    }

    @Override
    public void fail(Refusal refusal) {
        requests.forEach(request -> request.result().completeExceptionally(refusal));
    }
}
