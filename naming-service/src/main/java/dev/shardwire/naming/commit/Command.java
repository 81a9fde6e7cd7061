package dev.shardwire.naming.commit;

import dev.shardwire.naming.registry.Draft;
import dev.shardwire.wire.Refusal;
import java.util.function.Consumer;
import java.util.function.Function;

/** Something to decide against the registry. It ends in exactly one of two ways: its effect runs, or it fails. */
public interface Command {
    /**
     * Decides, touching nothing but the draft: it is planned again if another replica got in the way. A {@link Refusal}
     * that it throws is passed to {@link #fail} once Redis has confirmed what was read.
     *
     * @return what to do once the batch is in the log, and this replica has applied it
     */
    Runnable plan(Draft draft);

    /** If the refusal is {@code unavailable}, the command may yet have been written. */
    void fail(Refusal refusal);

    static Command of(Function<Draft, Runnable> plan, Consumer<Refusal> onFailure) {
        return new Command() {
            @Override
            public Runnable plan(Draft draft) {
                return plan.apply(draft);
            }

            @Override
            public void fail(Refusal refusal) {
                onFailure.accept(refusal);
            }
        };
    }
}
