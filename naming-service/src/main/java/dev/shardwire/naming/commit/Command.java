package dev.shardwire.naming.commit;

import static java.util.Objects.requireNonNull;

import dev.shardwire.naming.registry.Draft;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Lease;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Something to decide against the registry. It is planned once or more, and then is either committed or fails. */
public final class Command<T> {
    private final Function<Draft, T> plan;
    private final BiConsumer<T, Draft> onCommitted;
    private final Consumer<Refusal> onFailure;
    private @Nullable Lease lease;
    private @Nullable T decided;
    private @Nullable Refusal refused;

    /**
     * @param plan changes nothing but the draft, since it runs again if another replica got in the way
     * @param onCommitted gets the last plan's result and draft, once this replica has applied that draft
     * @param onFailure gets what the plan threw, once Redis has confirmed what it read. Or it gets {@code unavailable},
     *     in which case the command may yet have been written
     */
    public Command(Function<Draft, T> plan, BiConsumer<T, Draft> onCommitted, Consumer<Refusal> onFailure) {
        this.plan = plan;
        this.onCommitted = onCommitted;
        this.onFailure = onFailure;
    }

    /** For a plan without a result. */
    public static Command<?> of(Consumer<Draft> plan, Runnable onCommitted, Consumer<Refusal> onFailure) {
        Function<Draft, Boolean> planned = draft -> {
            plan.accept(draft);
            return true;
        };
        return new Command<>(planned, (done, draft) -> onCommitted.run(), onFailure);
    }

    /** Writes nothing, and ends after the commands before it. */
    public static Command<?> barrier(Runnable onReached, Consumer<Refusal> onFailure) {
        return of(draft -> {}, onReached, onFailure);
    }

    /** The lease is released when the command ends. */
    public Command<T> holding(Lease memory) {
        lease = memory;
        return this;
    }

    void plan(Draft draft) {
        try {
            decided = plan.apply(draft);
            refused = null;
        } catch (Refusal refusal) {
            refused = refusal;
        }
    }

    /** Redis has taken the draft of the last plan. */
    void end(Draft draft) {
        if (refused == null) {
            release();
            onCommitted.accept(requireNonNull(decided), draft);
        } else {
            fail(refused);
        }
    }

    void fail(Refusal refusal) {
        release();
        onFailure.accept(refusal);
    }

    private void release() {
        if (lease != null) {
            lease.release();
        }
    }
}
