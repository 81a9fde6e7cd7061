package dev.shardwire.gateway.delivery;

import static java.util.Objects.requireNonNull;

import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Hands messages to wherever their target is, while targets move between gateways. A message that comes back is tried
 * once more, after a look-up.
 */
final class TargetLanes implements Destination {
    /** Counts as a route, so that new messages wait while a look-up is under way. */
    private static final Object LOOK_UP = new Object();

    private static final Comparator<Attempt> OLDEST_FIRST = Comparator.comparingLong(Attempt::number);

    /** @param lease held while it waits */
    private record Attempt(
            long number,
            PeerMessage message,
            Consumer<Outcome> outcome,
            boolean isRetry,
            @Nullable Lease lease) {}

    private final Directory directory;
    private final Pool pool;
    private final UnaryOperator<PeerMessage> renewStamp;
    private final Map<MessageStream, TargetLane> lanes = new HashMap<>();
    private long lastNumber;

    /**
     * @param pool for the messages that wait for a route
     * @param renewStamp for the same messages, as they leave
     */
    TargetLanes(Directory directory, Pool pool, UnaryOperator<PeerMessage> renewStamp) {
        this.directory = directory;
        this.pool = pool;
        this.renewStamp = renewStamp;
    }

    @Override
    public void deliver(PeerMessage message, Consumer<Outcome> outcome) {
        TargetLane lane = lanes.computeIfAbsent(message.envelope().stream(), TargetLane::new);
        Attempt attempt = new Attempt(++lastNumber, message, outcome, false, null);
        Destination route = directory.find(lane.target);
        if (route != null && lane.isOpenTo(route)) {
            lane.send(attempt, message, route);
        } else {
            lane.hold(attempt, false);
        }
    }

    private final class TargetLane extends Lane<Attempt> {
        private final String target;

        /** Set when a message comes back, as the directory's memory is then behind. */
        private boolean needsLookUp;

        /** Messages before this one must no longer arrive. */
        private long lastThatMayHaveArrived;

        TargetLane(MessageStream stream) {
            super(new PriorityQueue<>(1, OLDEST_FIRST), () -> lanes.remove(stream));
            target = stream.target();
        }

        void hold(Attempt attempt, boolean isRetry) {
            PeerMessage message = attempt.message;
            Lease lease = pool.tryLease(message.envelope().sender(), message.weightBytes());
            if (lease != null) {
                defer(new Attempt(attempt.number, message, attempt.outcome, isRetry, lease));
            } else {
                advance();
                attempt.outcome.accept(
                        Outcome.queueFull("Too much of this sender's is waiting for its targets to be found."));
            }
        }

        @Override
        protected void resume() {
            Destination known = needsLookUp ? null : directory.find(target);
            if (known != null) {
                sendWaiting(waiting.size(), known);
                return;
            }
            int asked = waiting.size();
            begin(LOOK_UP);
            var answer = needsLookUp ? directory.lookUp(target) : directory.findOut(target);
            answer.whenComplete((found, failure) -> {
                needsLookUp = false;
                if (failure == null && found.isPresent()) {
                    sendWaiting(waiting.size(), found.get());
                } else {
                    // A message that came during the look-up may be for a peer that connected after the answer.
                    sendWaiting(asked, failure == null ? directory.nowhere() : this::refuseUnknown);
                }
                end();
            });
        }

        private void sendWaiting(int count, Destination route) {
            for (int sent = 0; sent < count && !needsLookUp; sent++) {
                Attempt attempt = waiting.remove();
                requireNonNull(attempt.lease).release();
                send(attempt, renewStamp.apply(attempt.message), route);
            }
        }

        void send(Attempt attempt, PeerMessage stamped, Destination route) {
            begin(route);
            Destination next = attempt.number < lastThatMayHaveArrived ? this::refuseOvertaken : route;
            next.deliverOrFail(stamped, outcome -> {
                settle(attempt, outcome);
                end();
            });
        }

        private void settle(Attempt attempt, Outcome outcome) {
            if (outcome.mayHaveArrived()) {
                lastThatMayHaveArrived = Math.max(lastThatMayHaveArrived, attempt.number);
            }
            if (!(outcome instanceof Outcome.NotHere)) {
                attempt.outcome.accept(outcome);
            } else if (attempt.isRetry) {
                directory.nowhere().deliver(attempt.message, attempt.outcome);
            } else {
                needsLookUp = true;
                hold(attempt, true);
            }
        }

        private void refuseUnknown(PeerMessage message, Consumer<Outcome> outcome) {
            outcome.accept(Outcome.targetUnknown(target));
        }

        /** It may still be a repeat of one that was delivered. */
        private void refuseOvertaken(PeerMessage message, Consumer<Outcome> outcome) {
            directory
                    .nowhere()
                    .deliver(message, result -> outcome.accept(result.mayHaveArrived() ? result : Outcome.OVERTAKEN));
        }
    }
}
