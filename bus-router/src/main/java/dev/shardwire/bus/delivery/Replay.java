package dev.shardwire.bus.delivery;

import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.LoggedMessage;
import dev.shardwire.bus.log.Positions;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.routing.PatternIndex;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the log for those of a subscriber's subscriptions that are behind, as fast as its outlet drains. It serves
 * both a subscriber that returns with a cursor and one that was too slow for a burst, so neither queues up in memory.
 */
final class Replay {
    private static final Duration RETRY = Duration.ofMillis(250);
    private static final int MAX_MOVES_WHILE_BEHIND = 64;

    /** The part of the log that a subscription is owed under one path of its bus. Messages are logged by path. */
    private static final class Range {
        private final Subscription subscription;
        private final Outlet.Sink sink;
        private final Cause cause;
        private String key = "";
        private long from;
        private long until = Long.MAX_VALUE;
        private boolean owedGapIfTrimmed;

        Range(Subscription subscription, Outlet.Sink sink, Start start, Cause cause) {
            this.subscription = subscription;
            this.sink = sink;
            this.cause = cause;
            from = start.position();
            owedGapIfTrimmed = start.promise() == Start.Promise.NOTHING_MISSED;
        }
    }

    /** Why a subscription is behind. */
    enum Cause {
        RETURNED,
        TOO_SLOW
    }

    /** A large message that found no room. */
    private record Blocked(Subscription subscription, int bytes) {}

    private final Subscriber subscriber;
    private final Outlet outlet;
    private final Dispatcher dispatcher;
    private final ReaderMemory memory;
    private final PatternIndex<Range> ranges = new PatternIndex<>();
    private final Map<Subscription, List<Range>> bySubscription = new LinkedHashMap<>(2);
    private long next = Long.MAX_VALUE;
    private @Nullable Blocked blocked;
    private boolean advanced;
    private boolean stopped;

    Replay(Subscriber subscriber, Outlet outlet, Dispatcher dispatcher) {
        this.subscriber = subscriber;
        this.outlet = outlet;
        this.dispatcher = dispatcher;
        memory = outlet.memory();
        dispatcher.history().after(Duration.ZERO, this::read);
    }

    void add(Subscription subscription, Start start, Cause cause) {
        if (start.position() < next) {
            rewindTo(start.position());
            stopWaiting();
        }
        Range range = new Range(subscription, subscription.sinkIn(outlet), start, cause);
        range.key = ranges.add(subscription.pattern, subscription.path(), range);
        bySubscription
                .computeIfAbsent(subscription, first -> new ArrayList<>(1))
                .add(range);
    }

    /** The subscription's bus lost its path at this position. Unless that ends it, it goes on under the new path. */
    void displaced(Subscription subscription, long position) {
        List<Range> owed = rangesOf(subscription);
        Range last = owed.get(owed.size() - 1);
        last.until = position;
        if (subscription.ending() != null) {
            return;
        }
        if (owed.size() > MAX_MOVES_WHILE_BEHIND) {
            subscriber.overtaken();
        } else {
            add(subscription, new Start(position, Start.Promise.NOTHING_MISSED), last.cause);
        }
    }

    void remove(Subscription subscription) {
        rangesOf(subscription).forEach(range -> ranges.remove(range.key));
        bySubscription.remove(subscription);
        if (blocked != null && blocked.subscription.equals(subscription)) {
            stopWaiting();
        }
    }

    boolean serves(Subscription subscription) {
        return bySubscription.containsKey(subscription);
    }

    /** The first position that a subscription which is behind has yet to be given. */
    long firstUndelivered(Subscription subscription) {
        return rangesOf(subscription).stream()
                .filter(range -> Math.max(range.from, next) < range.until)
                .mapToLong(range -> Math.max(range.from, next))
                .min()
                .orElse(next);
    }

    /** Returns the subscriptions that were behind. */
    List<Subscription> stop() {
        stopped = true;
        memory.endTurn();
        return List.copyOf(bySubscription.keySet());
    }

    private List<Range> rangesOf(Subscription subscription) {
        return bySubscription.getOrDefault(subscription, List.of());
    }

    private void rewindTo(long position) {
        if (advanced) {
            ranges.all().forEach(range -> range.from = Math.max(range.from, next));
            advanced = false;
        }
        next = position;
    }

    private void read() {
        if (stopped) {
            return;
        }
        if (next > dispatcher.state().head().position() || ranges.all().isEmpty()) {
            subscriber.caughtUp();
            return;
        }
        long asked = next;
        dispatcher.history().read(Positions.entry(asked)).whenComplete((chunk, failure) -> {
            if (stopped) {
                return;
            }
            if (failure != null) {
                outlet.stalled(failure);
                dispatcher.history().after(RETRY, this::read);
                return;
            }
            blocked = null;
            boolean tookAll = asked != next || deliver(chunk);
            memory.endTurn();
            outlet.flush();
            if (tookAll) {
                dispatcher.history().after(Duration.ZERO, this::read);
            } else {
                outlet.whenDrained(this::readInTurn);
            }
        });
    }

    private void readInTurn() {
        if (blocked == null || stopped) {
            read();
        } else {
            memory.awaitTurn(blocked.bytes, this::read);
        }
    }

    /** Another message is next now. */
    private void stopWaiting() {
        blocked = null;
        if (memory.isWaiting()) {
            memory.endTurn();
            dispatcher.history().after(Duration.ZERO, this::read);
        }
    }

    /** Says whether the outlet took all of it. */
    private boolean deliver(History.Chunk chunk) {
        boolean isTrimmed = chunk.firstEntry() > Positions.entry(next);
        if (isTrimmed || !advanced) {
            ranges.all().stream().filter(range -> !range.owedGapIfTrimmed).forEach(range -> tellStart(range, chunk));
        }
        advanced = true;
        if (isTrimmed) {
            skipTo(Positions.of(chunk.firstEntry(), 0));
        }
        for (NumberedBatch batch : chunk.batches()) {
            if (stopped || !deliver(batch)) {
                return false;
            }
        }
        return true;
    }

    private boolean deliver(NumberedBatch batch) {
        for (int index = Math.max(1, Positions.index(next)); index <= batch.size(); index++) {
            next = Positions.of(batch.number(), index);
            for (Range range : ranges.matching(batch.logged(index).envelope())) {
                if (range.from <= next && next < range.until) {
                    if (outlet.isFull()) {
                        return false;
                    }
                    if (!subscriber.deliver(range.subscription, range.sink, batch.outgoing(index))) {
                        LoggedMessage message = batch.logged(index);
                        blocked = message.isLarge() ? new Blocked(range.subscription, message.data().length) : null;
                        return false;
                    }
                    range.from = next + 1;
                    range.owedGapIfTrimmed = true;
                }
            }
        }
        next = Positions.endOf(batch.number()) + 1;
        return true;
    }

    /** Without this, a reader that starts at the oldest message could not tell "erased" from "there was none". */
    private void tellStart(Range range, History.Chunk chunk) {
        State state = dispatcher.state();
        long placedAt = Positions.entry(range.from);
        long oldestMicros = chunk.batches().isEmpty()
                ? dispatcher.history().nowMicros()
                : chunk.batches().get(0).batch().atMicros();
        boolean isOlderThanEpoch = placedAt < state.epochFirstEntry();
        outlet.completeSince(
                Math.max(oldestMicros, isOlderThanEpoch ? state.epoch().startMillis() * 1000 : 0),
                isOlderThanEpoch || placedAt < chunk.firstEntry());
    }

    private void skipTo(long oldestKept) {
        Cursor resumed = new Cursor(dispatcher.state().epoch(), oldestKept - 1);
        for (Range range : ranges.all()) {
            if (Math.max(range.from, next) < Math.min(range.until, oldestKept)) {
                if (range.cause == Cause.TOO_SLOW) {
                    subscriber.overtaken();
                    return;
                }
                if (range.owedGapIfTrimmed) {
                    subscriber.gap(range.subscription, resumed);
                }
            }
        }
        next = oldestKept;
    }
}
