package dev.shardwire.bus.placement;

import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.topology.BusRef;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Refusal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Takes one socket's publishes to their partitions, in order. When the bus of one has to be looked for, all later ones
 * wait with it. Use it on the state loop.
 */
public final class PublishRouter {
    public interface Routable {
        Publish.Address address();

        Grant grant();

        /** The partition that it must go to wherever its bus is, if any. */
        @Nullable
        Replica boundTo();

        /** Submits it to the trip's partition, and ends the trip with the answer. */
        void submit(Trip trip);

        /** @param away the partitions that could not be asked for its bus */
        void notPlaced(Refusal why, List<Replica> away);
    }

    /** A publish's way to one partition and back. */
    public final class Trip {
        private final Numbered publish;
        private final Replica replica;

        /** Null unless the partition is a guess. */
        private final @Nullable Guess guess;

        private Trip(Numbered publish, Replica replica, @Nullable Guess guess) {
            this.publish = publish;
            this.replica = replica;
            this.guess = guess;
        }

        public Replica replica() {
            return replica;
        }

        /** Whether the refusal may be for a wrong guess. If so, the publish will be submitted again. */
        public boolean goesOnAfter(Refusal refusal) {
            return guess != null
                    && locator.mayBeElsewhere(publish.routable.address().refs(), replica, refusal)
                    && waiting.add(publish);
        }

        public void end() {
            if (guess != null && --guess.trips == 0) {
                guesses.remove(guess.root);
            }
            trips--;
            surveyIfDue();
        }
    }

    private record Numbered(long number, Routable routable) {}

    /** It holds until its publishes are answered, or later ones could overtake them when the root turns up elsewhere. */
    private static final class Guess {
        final BusPath root;
        final Replica replica;
        int trips;

        Guess(BusPath root, Replica replica) {
            this.root = root;
            this.replica = replica;
        }
    }

    private final Locator locator;
    private final Map<BusPath, Guess> guesses = new HashMap<>(2);
    private final Queue<Numbered> waiting = new PriorityQueue<>(1, Comparator.comparingLong(Numbered::number));
    private long routed;
    private int trips;
    private boolean surveying;

    public PublishRouter(Locator locator) {
        this.locator = locator;
    }

    public void route(Routable routable) {
        var publish = new Numbered(routed++, routable);
        Trip trip = surveying || !waiting.isEmpty() ? null : tripWithoutSurvey(publish);
        if (trip != null) {
            begin(trip);
        } else {
            waiting.add(publish);
            surveyIfDue();
        }
    }

    private @Nullable Trip tripWithoutSurvey(Numbered publish) {
        Replica certain = locator.only() != null ? locator.only() : publish.routable.boundTo();
        if (certain != null) {
            return new Trip(publish, certain, null);
        }
        BusRef bus = publish.routable.address().bus();
        Guess guess = guesses.computeIfAbsent(bus.path().root(), root -> {
            Replica replica = locator.guess(bus);
            return replica == null ? null : new Guess(root, replica);
        });
        return guess == null ? null : new Trip(publish, guess.replica, guess);
    }

    private void begin(Trip trip) {
        trips++;
        if (trip.guess != null) {
            trip.guess.trips++;
        }
        trip.publish.routable.submit(trip);
    }

    /** Not before all trips have ended, as any of them may bring back an earlier publish. */
    private void surveyIfDue() {
        if (trips == 0 && !surveying && !waiting.isEmpty()) {
            surveying = true;
            long asked = routed;
            locator.survey().thenAccept(survey -> resume(survey, asked));
        }
    }

    /** @param asked the number of the first publish that came too late for the survey */
    private void resume(Survey survey, long asked) {
        while (!waiting.isEmpty()) {
            if (waiting.element().number < asked) {
                place(waiting.remove(), survey);
                continue;
            }
            Trip trip = tripWithoutSurvey(waiting.element());
            if (trip == null) {
                break;
            }
            waiting.remove();
            begin(trip);
        }
        surveying = false;
        surveyIfDue();
    }

    private void place(Numbered publish, Survey survey) {
        Routable routable = publish.routable;
        Replica replica = routable.boundTo();
        try {
            replica =
                    replica != null ? replica : survey.locate(routable.address().refs(), routable.grant());
        } catch (Refusal why) {
            routable.notPlaced(why, survey.away());
            return;
        }
        begin(new Trip(publish, replica, null));
    }
}
