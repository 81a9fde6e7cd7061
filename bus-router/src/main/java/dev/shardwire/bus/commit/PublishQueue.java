package dev.shardwire.bus.commit;

import dev.shardwire.wire.memory.Pool;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Submissions that wait for a log entry. Real data has a lane of its own, and in the simulated lane the lines take
 * turns, so the only simulated data that a submission waits behind is that of its own {@link PendingWrites}.
 */
final class PublishQueue {
    enum Lane {
        REAL,
        SIMULATED
    }

    private final Pool pool;
    private final Deque<Submission> real = new ArrayDeque<>();
    private final Set<PendingWrites> simulatingInTurn = new LinkedHashSet<>();

    PublishQueue(Pool pool) {
        this.pool = pool;
    }

    /** False if its owner has used up its share. */
    boolean offer(Submission submission) {
        PendingWrites pending = submission.pending();
        if (!pending.tryHold(pool, submission.bytes())) {
            return false;
        }
        if (submission.isSimulated() || pending.hasUnansweredIn(Lane.SIMULATED)) {
            pending.count(Lane.SIMULATED, 1);
            pending.simulated.add(submission);
            simulatingInTurn.add(pending);
        } else {
            pending.count(Lane.REAL, 1);
            real.add(submission);
        }
        return true;
    }

    /** About an entry's worth. Each must come back to {@link #putBack} or {@link #answered}. */
    List<Submission> takeReal() {
        List<Submission> batch = new ArrayList<>();
        for (long bytes = 0; bytes < Committer.BATCH_BYTES && !real.isEmpty(); ) {
            bytes += real.element().bytes();
            batch.add(real.remove());
        }
        return batch;
    }

    /** The same for the other lane, passing over a line from its first submission that must wait. */
    List<Submission> takeSimulated(Predicate<Submission> mustWait) {
        List<Submission> batch = new ArrayList<>();
        long bytes = 0;
        for (PendingWrites pending : simulatingInTurn) {
            Deque<Submission> waiting = pending.simulated;
            while (!waiting.isEmpty() && !pending.hasUnansweredIn(Lane.REAL) && !mustWait.test(waiting.element())) {
                bytes += waiting.element().bytes();
                batch.add(waiting.remove());
                if (bytes >= Committer.BATCH_BYTES) {
                    return batch;
                }
            }
        }
        return batch;
    }

    void putBack(Lane lane, List<Submission> left) {
        for (int i = left.size() - 1; i >= 0; i--) {
            Submission submission = left.get(i);
            (lane == Lane.REAL ? real : submission.pending().simulated).addFirst(submission);
        }
    }

    void answered(Lane lane, List<Submission> batch) {
        for (Submission submission : batch) {
            PendingWrites pending = submission.pending();
            pending.count(lane, -1);
            pending.letGo(submission.bytes());
            if (lane == Lane.SIMULATED) {
                simulatingInTurn.remove(pending);
                if (pending.hasUnansweredIn(Lane.SIMULATED)) {
                    simulatingInTurn.add(pending);
                }
            }
        }
    }

    /** Gives up all that waits, each line in its order. */
    List<Submission> clear() {
        List<Submission> all = new ArrayList<>(real);
        real.clear();
        answered(Lane.REAL, all);
        for (PendingWrites pending : List.copyOf(simulatingInTurn)) {
            List<Submission> waiting = List.copyOf(pending.simulated);
            pending.simulated.clear();
            answered(Lane.SIMULATED, waiting);
            all.addAll(waiting);
        }
        return all;
    }
}
