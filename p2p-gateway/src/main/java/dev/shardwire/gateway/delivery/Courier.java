package dev.shardwire.gateway.delivery;

import dev.shardwire.wire.Refusal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands parcels to wherever their target is, in order, while targets move between gateways. A target's parcels are
 * under way to one place at a time. One that comes back is tried once more, after a look-up.
 */
public final class Courier implements Destination {
    private final Directory directory;
    private final long maxWaitingBytes;
    private final Map<String, Lane> lanes = new HashMap<>();
    private long lastNumber;

    /** @param maxWaitingBytes how much may wait for one target's route */
    public Courier(Directory directory, long maxWaitingBytes) {
        this.directory = directory;
        this.maxWaitingBytes = maxWaitingBytes;
    }

    @Override
    public void deliver(Parcel parcel, Consumer<Outcome> outcome) {
        Lane lane = lanes.computeIfAbsent(parcel.envelope().target(), Lane::new);
        if (!lane.waiting.isEmpty() && lane.waitingBytes + parcel.weightBytes() > maxWaitingBytes) {
            outcome.accept(Outcome.queueFull("Too much is waiting for the route to this target."));
            return;
        }
        Job job = new Job(++lastNumber, parcel, outcome);
        lane.unsettled.add(job);
        lane.hold(job);
        lane.advance();
    }

    private static final class Job {
        final long number;
        final Parcel parcel;
        final Consumer<Outcome> outcome;
        boolean cameBack;
        /** A later parcel of its sender and priority may have arrived, so this one must not. */
        boolean overtaken;

        Job(long number, Parcel parcel, Consumer<Outcome> outcome) {
            this.number = number;
            this.parcel = parcel;
            this.outcome = outcome;
        }
    }

    private final class Lane {
        private final String target;
        private final Queue<Job> waiting = new PriorityQueue<>(2, Comparator.comparingLong(job -> job.number));
        private final Set<Job> unsettled = new LinkedHashSet<>();
        private long waitingBytes;
        private @Nullable Destination via;
        private int underWay;
        private boolean routeInDoubt;
        private boolean busy;

        Lane(String target) {
            this.target = target;
        }

        void hold(Job job) {
            waiting.add(job);
            waitingBytes += job.parcel.weightBytes();
        }

        void advance() {
            if (busy) {
                return;
            }
            if (waiting.isEmpty()) {
                if (underWay == 0) {
                    lanes.remove(target);
                }
                return;
            }
            Destination known = routeInDoubt ? null : directory.find(target);
            if (known != null && (underWay == 0 || known.equals(via))) {
                sendWaiting(known, Long.MAX_VALUE);
            } else if (underWay == 0) {
                lookUp();
            }
        }

        private void lookUp() {
            busy = true;
            // A parcel that comes during the look-up may be for a peer that connected after the answer was made.
            long asked = lastNumber;
            directory.lookUp(target).whenComplete((found, failure) -> {
                routeInDoubt = false;
                sendWaiting(failure == null ? found.orElse(directory.nowhere()) : this::refuseUnknown, asked);
            });
        }

        private void refuseUnknown(Parcel parcel, Consumer<Outcome> outcome) {
            outcome.accept(new Outcome.Failed(Refusal.unavailable("Cannot find out where "
                    + Refusal.quote(parcel.envelope().target())
                    + " is while the naming service or Redis is away. Try again.")));
        }

        private void sendWaiting(Destination destination, long upToNumber) {
            busy = true;
            via = destination;
            while (!routeInDoubt && !waiting.isEmpty() && waiting.element().number <= upToNumber) {
                Job job = waiting.remove();
                waitingBytes -= job.parcel.weightBytes();
                underWay++;
                try {
                    (job.overtaken ? directory.nowhere() : destination)
                            .deliver(job.parcel, outcome -> settle(job, outcome));
                } catch (RuntimeException e) {
                    // A parcel is serialized only here, and one that fails must not hold up the target's others.
                    settle(job, Outcome.failed(e));
                }
            }
            busy = false;
            advance();
        }

        private void overtakeEarlier(Job job) {
            Envelope envelope = job.parcel.envelope();
            for (Job earlier : unsettled) {
                if (earlier.number == job.number) {
                    return;
                }
                Envelope other = earlier.parcel.envelope();
                earlier.overtaken |=
                        other.sender().equals(envelope.sender()) && other.priority() == envelope.priority();
            }
        }

        private void settle(Job job, Outcome outcome) {
            if (!(outcome instanceof Outcome.NotHere)) {
                if (outcome.mayHaveArrived()) {
                    overtakeEarlier(job);
                }
                unsettled.remove(job);
                job.outcome.accept(outcome);
            } else if (job.cameBack) {
                unsettled.remove(job);
                directory.nowhere().deliver(job.parcel, job.outcome);
            } else {
                routeInDoubt = true;
                job.cameBack = true;
                hold(job);
            }
            underWay--;
            advance();
        }
    }
}
