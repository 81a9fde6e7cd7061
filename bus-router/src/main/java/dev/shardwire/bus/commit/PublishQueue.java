package dev.shardwire.bus.commit;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Submissions that wait for a log entry. Real data has a lane of its own, so that the only simulated data it waits
 * behind is that of its own {@link Line}.
 */
final class PublishQueue {
    private static final long MAX_BYTES = 32 << 20;

    enum Lane {
        REAL,
        SIMULATED
    }

    private final Deque<Submission> real = new ArrayDeque<>();
    private final Deque<Submission> simulated = new ArrayDeque<>();
    private long bytes;

    boolean isFull() {
        return bytes > MAX_BYTES;
    }

    void add(Submission submission) {
        Line line = submission.line();
        Lane lane = submission.isSimulated() || line.hasUnansweredIn(Lane.SIMULATED) ? Lane.SIMULATED : Lane.REAL;
        line.count(lane, 1);
        bytes += submission.bytes();
        waiting(lane).add(submission);
    }

    /** About an entry's worth. Each must come back to {@link #putBack} or {@link #answered}. */
    List<Submission> take(Lane lane) {
        Deque<Submission> waiting = waiting(lane);
        List<Submission> batch = new ArrayList<>();
        long floor = bytes - Committer.BATCH_BYTES;
        while (bytes > floor && !waiting.isEmpty()) {
            if (lane == Lane.SIMULATED && waiting.element().line().hasUnansweredIn(Lane.REAL)) {
                break;
            }
            bytes -= waiting.element().bytes();
            batch.add(waiting.remove());
        }
        return batch;
    }

    void putBack(Lane lane, List<Submission> left) {
        for (int i = left.size() - 1; i >= 0; i--) {
            bytes += left.get(i).bytes();
            waiting(lane).addFirst(left.get(i));
        }
    }

    void answered(Lane lane, List<Submission> batch) {
        for (Submission submission : batch) {
            submission.line().count(lane, -1);
        }
    }

    /** Gives up all that waits, each line in its order. */
    List<Submission> clear() {
        List<Submission> all = new ArrayList<>();
        for (Lane lane : Lane.values()) {
            answered(lane, List.copyOf(waiting(lane)));
            all.addAll(waiting(lane));
            waiting(lane).clear();
        }
        bytes = 0;
        return all;
    }

    private Deque<Submission> waiting(Lane lane) {
        return lane == Lane.REAL ? real : simulated;
    }
}
