package dev.shardwire.bus.relay;

import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.commit.Submission;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A call at its caller's router, from its request until the one time that its caller hears. */
public final class PendingCall {
    private static final int OVERHEAD_BYTES = 768;

    public interface Listener {
        /** @param outcome the responder's reply or its error */
        void answered(Outcome outcome);

        void refused(Throwable why);
    }

    final Publish request;
    final Submission.Author author;
    /** Whether its caller gave a deadline, which holds however long the request was on its way. */
    final boolean hasOwnDeadline;

    long deadlineMs;

    /** The responders that did not take it. */
    Set<Responder> passedOver = Set.of();

    boolean metBusy;
    /** Whether the router has caught up with the trees and the responders since the call came. */
    boolean isViewFresh;

    Calls.@Nullable Attempt attempt;

    private final Listener listener;
    private Runnable onEnd = () -> {};
    private boolean isOver;
    private @Nullable Lease lease;
    /** Its lease covers the copies of its data that are on their way to Redis. */
    private int unsentCopies;

    /** @param deadlineMs on the {@link dev.shardwire.server.web.socket.ServiceClock} */
    public PendingCall(
            Publish request, Submission.Author author, long deadlineMs, boolean hasOwnDeadline, Listener listener) {
        this.request = request;
        this.author = author;
        this.deadlineMs = deadlineMs;
        this.hasOwnDeadline = hasOwnDeadline;
        this.listener = listener;
    }

    public Publish.Address address() {
        return request.address();
    }

    public Grant grant() {
        return author.grant();
    }

    /** Ends it, unless it is over. */
    public void refuse(Throwable why) {
        if (end()) {
            listener.refused(why);
        }
    }

    void answer(Outcome outcome) {
        if (end()) {
            listener.answered(outcome);
        }
    }

    boolean isOver() {
        return isOver;
    }

    boolean tryLease(Pool pool, Object owner) {
        int bytes = request.data().length + request.headers().length();
        lease = pool.tryLease(owner, OVERHEAD_BYTES + bytes);
        return lease != null;
    }

    void onEnd(Runnable cleanUp) {
        onEnd = cleanUp;
    }

    void passOver(Responder responder) {
        passedOver = passedOver.isEmpty() ? new HashSet<>() : passedOver;
        passedOver.add(responder);
    }

    void countUnsent(int change) {
        unsentCopies += change;
        releaseIfDue();
    }

    private boolean end() {
        if (isOver) {
            return false;
        }
        isOver = true;
        onEnd.run();
        releaseIfDue();
        return true;
    }

    private void releaseIfDue() {
        if (isOver && unsentCopies == 0 && lease != null) {
            lease.release();
        }
    }
}
