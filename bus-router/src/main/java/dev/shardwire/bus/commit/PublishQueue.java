package dev.shardwire.bus.commit;

import static java.util.Objects.requireNonNull;

import dev.shardwire.wire.memory.Pool;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Submissions that wait for a log entry. Real data has a lane of its own, and in the simulated lane the sockets and
 * requests take turns, so the only simulated data that a submission waits behind is that of its own socket.
 */
final class PublishQueue {
    enum Lane {
        REAL,
        SIMULATED
    }

    private final Pool pool;
    private final Deque<Submission> real = new ArrayDeque<>();
    /** Each socket or request that has unanswered writes in the simulated lane, in the order of their turns. */
    private final Map<PendingWrites, Deque<Submission>> simulated = new LinkedHashMap<>();

    PublishQueue(Pool pool) {
        this.pool = pool;
    }

    /** False if its owner has used up its share. */
    boolean offer(Submission submission, boolean isSimulated) {
        PendingWrites pending = submission.pending();
        if (!pending.tryHold(pool, submission.bytes())) {
            return false;
        }
        if (isSimulated || pending.hasUnansweredIn(Lane.SIMULATED)) {
            pending.count(Lane.SIMULATED, 1);
            simulated.computeIfAbsent(pending, first -> new ArrayDeque<>(1)).add(submission);
        } else {
            pending.count(Lane.REAL, 1);
            real.add(submission);
        }
        return true;
    }

    /** About an entry's worth. Each must come back to {@link #putBack} or {@link #answered}. */
    List<Submission> takeReal() {
        List<Submission> taken = new ArrayList<>();
        for (long bytes = 0; bytes < Committer.BATCH_BYTES && !real.isEmpty(); ) {
            bytes += real.element().bytes();
            taken.add(real.remove());
        }
        return taken;
    }

    /** The same for the other lane, passing over a socket from its first submission that must wait. */
    List<Submission> takeSimulated(Predicate<Submission> mustWait) {
        List<Submission> taken = new ArrayList<>();
        long bytes = 0;
        for (Deque<Submission> waiting : simulated.values()) {
            while (!waiting.isEmpty()
                    && !waiting.element().pending().hasUnansweredIn(Lane.REAL)
                    && !mustWait.test(waiting.element())) {
                bytes += waiting.element().bytes();
                taken.add(waiting.remove());
                if (bytes >= Committer.BATCH_BYTES) {
                    return taken;
                }
            }
        }
        return taken;
    }

    void putBack(Lane lane, List<Submission> left) {
        for (int i = left.size() - 1; i >= 0; i--) {
            Submission submission = left.get(i);
            (lane == Lane.REAL ? real : requireNonNull(simulated.get(submission.pending()))).addFirst(submission);
        }
    }

    void answered(Lane lane, List<Submission> taken) {
        for (Submission submission : taken) {
            PendingWrites pending = submission.pending();
            pending.count(lane, -1);
            pending.letGo(submission.bytes());
            if (lane == Lane.SIMULATED) {
                Deque<Submission> waiting = requireNonNull(simulated.remove(pending));
                if (pending.hasUnansweredIn(Lane.SIMULATED)) {
                    simulated.put(pending, waiting);
                }
            }
        }
    }

    /** Gives up all that waits, in the order of each socket. */
    List<Submission> clear() {
        List<Submission> all = new ArrayList<>(real);
        real.clear();
        answered(Lane.REAL, all);
        List<Submission> waiting =
                simulated.values().stream().flatMap(Deque::stream).toList();
        simulated.values().forEach(Deque::clear);
        answered(Lane.SIMULATED, waiting);
        all.addAll(waiting);
        return all;
    }
}
