package dev.shardwire.bench.load;

import java.util.List;

/** One sender, and all who must hear of each of its messages. */
public final class Lane {
    private final Sender sender;
    private final List<Tally> counted;
    private final List<Tally> alsoAwaited;
    private long sent;

    /**
     * @param counted whose arrivals are the work that is measured
     * @param alsoAwaited the other half of a confirmed delivery
     */
    public Lane(Sender sender, List<Tally> counted, List<Tally> alsoAwaited) {
        this.sender = sender;
        this.counted = counted;
        this.alsoAwaited = alsoAwaited;
    }

    public Lane(Sender sender, Tally replies) {
        this(sender, List.of(replies), List.of());
    }

    public long sent() {
        return sent;
    }

    public void send(int count) {
        sender.send(sent, count);
        sent += count;
    }

    /** How many messages the slowest receiver still lacks. */
    public long inFlight() {
        return sent - Math.min(slowest(counted), slowest(alsoAwaited));
    }

    long arrivals() {
        return counted.stream().mapToLong(Tally::count).sum();
    }

    List<Tally> counted() {
        return counted;
    }

    private long slowest(List<Tally> tallies) {
        long slowest = sent;
        for (Tally tally : tallies) {
            if (tally.count() > sent) {
                throw new IllegalStateException(tally.count() + " messages arrived, but " + sent + " were sent");
            }
            slowest = Math.min(slowest, tally.count());
        }
        return slowest;
    }
}
