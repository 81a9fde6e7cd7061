package dev.shardwire.bus.delivery;

import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.Positions;
import dev.shardwire.bus.routing.PatternIndex;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the log for those of a subscriber's subscriptions that are behind, as fast as its outlet drains. It serves
 * both a subscriber that returns with a cursor and one that a burst outran, so neither queues up in memory.
 */
final class Replay {
    private static final Duration RETRY = Duration.ofMillis(250);

    /** A subscription for as long as its bus keeps one path. */
    static final class Leg {
        final Subscription subscription;
        final byte[] head;
        final Cause cause;
        String key = "";
        long from;
        long until = Long.MAX_VALUE;
        boolean owedGapIfTrimmed;

        private Leg(Subscription subscription, long from, Cause cause) {
            this.subscription = subscription;
            this.head = subscription.head();
            this.from = from;
            this.cause = cause;
        }
    }

    /** Why a subscription is behind. */
    enum Cause {
        RETURNED,
        OUTRUN
    }

    /** A large message that found no room. */
    private record Wanted(Subscription by, int bytes) {}

    private final Subscriber subscriber;
    private final Dispatcher dispatcher;
    private final ReaderMemory memory;
    private final PatternIndex<Leg> legs = new PatternIndex<>();
    private long next = Long.MAX_VALUE;
    private @Nullable Wanted wanted;
    private boolean advanced;
    private boolean stopped;

    Replay(Subscriber subscriber, Dispatcher dispatcher) {
        this.subscriber = subscriber;
        this.dispatcher = dispatcher;
        memory = subscriber.outlet.memory();
        dispatcher.history().after(Duration.ZERO, this::read);
    }

    void add(Subscription subscription, Start start, Cause cause) {
        if (start.position() < next) {
            rewindTo(start.position());
            stopWaiting();
        }
        Leg leg = new Leg(subscription, start.position(), cause);
        leg.owedGapIfTrimmed = start.promise() == Start.Promise.NOTHING_MISSED;
        leg.key = legs.add(subscription.pattern, subscription.path, leg);
        subscription.legs = subscription.isLive() ? new ArrayList<>(1) : subscription.legs;
        subscription.legs.add(leg);
    }

    void remove(Subscription subscription) {
        subscription.legs.forEach(leg -> legs.remove(leg.key));
        subscription.legs = List.of();
        if (wanted != null && wanted.by.equals(subscription)) {
            stopWaiting();
        }
    }

    /** The first position that a subscription which is behind has not been dealt. */
    long firstUndealt(Subscription subscription) {
        return subscription.legs.stream()
                .filter(leg -> Math.max(leg.from, next) < leg.until)
                .mapToLong(leg -> Math.max(leg.from, next))
                .min()
                .orElse(next);
    }

    /** Makes all its subscriptions live again, and returns them. */
    List<Subscription> stop() {
        stopped = true;
        memory.endTurn();
        List<Subscription> subscriptions =
                legs.all().stream().map(leg -> leg.subscription).distinct().toList();
        subscriptions.forEach(subscription -> subscription.legs = List.of());
        return subscriptions;
    }

    private void rewindTo(long position) {
        if (advanced) {
            legs.all().forEach(leg -> leg.from = Math.max(leg.from, next));
            advanced = false;
        }
        next = position;
    }

    private void read() {
        if (stopped) {
            return;
        }
        if (next > dispatcher.state().head().position() || legs.all().isEmpty()) {
            subscriber.caughtUp();
            return;
        }
        long asked = next;
        dispatcher.history().read(Positions.entry(asked)).whenComplete((chunk, failure) -> {
            if (stopped) {
                return;
            }
            if (failure != null) {
                subscriber.outlet.stalled(failure);
                dispatcher.history().after(RETRY, this::read);
                return;
            }
            wanted = null;
            boolean dealtAll = asked != next || deal(chunk);
            memory.endTurn();
            subscriber.outlet.flush();
            if (dealtAll) {
                dispatcher.history().after(Duration.ZERO, this::read);
            } else {
                subscriber.outlet.whenDrained(this::readInTurn);
            }
        });
    }

    private void readInTurn() {
        if (wanted == null || stopped) {
            read();
        } else {
            memory.awaitTurn(wanted.bytes, this::read);
        }
    }

    /** Another message is next now. */
    private void stopWaiting() {
        wanted = null;
        if (memory.isWaiting()) {
            memory.endTurn();
            dispatcher.history().after(Duration.ZERO, this::read);
        }
    }

    /** Says whether the outlet took all of it. */
    private boolean deal(History.Chunk chunk) {
        advanced = true;
        if (chunk.firstEntry() > Positions.entry(next)) {
            skipTo(Positions.of(chunk.firstEntry(), 0));
        }
        for (NumberedBatch page : chunk.batches()) {
            if (stopped || !deal(page)) {
                return false;
            }
        }
        return true;
    }

    private boolean deal(NumberedBatch page) {
        for (int index = Math.max(1, Positions.index(next)); index <= page.size(); index++) {
            next = Positions.of(page.number(), index);
            for (Leg leg : legs.matching(page.envelope(index))) {
                if (leg.from <= next && next < leg.until) {
                    if (subscriber.outlet.isFull()) {
                        return false;
                    }
                    if (!dispatcher.deliver(leg.subscription, leg.head, page, index)) {
                        byte[] data = page.tail(index).data;
                        wanted = Tail.isLarge(data) ? new Wanted(leg.subscription, data.length) : null;
                        return false;
                    }
                    leg.from = next + 1;
                    leg.owedGapIfTrimmed = true;
                }
            }
        }
        next = Positions.endOf(page.number()) + 1;
        return true;
    }

    private void skipTo(long oldestKept) {
        Cursor resumed = new Cursor(dispatcher.state().epoch(), oldestKept - 1);
        for (Leg leg : legs.all()) {
            if (Math.max(leg.from, next) < Math.min(leg.until, oldestKept)) {
                if (leg.cause == Cause.OUTRUN) {
                    subscriber.overtaken();
                    return;
                }
                if (leg.owedGapIfTrimmed) {
                    subscriber.outlet.gap(leg.subscription.label, resumed);
                }
                leg.owedGapIfTrimmed = true;
            }
        }
        next = oldestKept;
    }
}
