package dev.shardwire.bus.delivery;

import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.Position;
import dev.shardwire.bus.routing.Interests;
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
    /** So that one which gets no room still notices when the log is trimmed past it. */
    private static final Duration MAX_WAIT_FOR_ROOM = Duration.ofSeconds(5);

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

    private enum Dealt {
        ALL,
        /** The outlet must drain first. */
        UNTIL_FULL,
        /** The next is one of the {@link LargeMessages}, and others must be written first. */
        UNTIL_NO_ROOM
    }

    private final Subscriber subscriber;
    private final Hub hub;
    private final Interests<Leg> legs = new Interests<>();
    private long next = Long.MAX_VALUE;
    private final Runnable onRoom = this::endWait;
    /** Stands for the present wait for room, if there is one. */
    private @Nullable Object wait;

    private boolean queued;
    private boolean advanced;
    private boolean stopped;

    Replay(Subscriber subscriber, Hub hub) {
        this.subscriber = subscriber;
        this.hub = hub;
        hub.history().after(Duration.ZERO, this::read);
    }

    void add(Subscription subscription, Start start, Cause cause) {
        if (start.position() < next) {
            rewindTo(start.position());
            endWaitSoon();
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
        endWaitSoon();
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
        passTurnOn();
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
        if (next > hub.state().head().position() || legs.all().isEmpty()) {
            subscriber.caughtUp();
            return;
        }
        long asked = next;
        hub.history().read(Position.entry(asked)).whenComplete((stretch, failure) -> {
            if (stopped) {
                return;
            }
            if (failure != null) {
                subscriber.outlet.stalled(failure);
                hub.history().after(RETRY, this::read);
                return;
            }
            Dealt dealt = asked == next ? deal(stretch) : Dealt.ALL;
            subscriber.outlet.flush();
            if (dealt == Dealt.UNTIL_NO_ROOM) {
                awaitRoom();
                return;
            }
            passTurnOn();
            if (dealt == Dealt.ALL) {
                hub.history().after(Duration.ZERO, this::read);
            } else {
                subscriber.outlet.whenDrained(this::read);
            }
        });
    }

    private void awaitRoom() {
        Object thisWait = new Object();
        wait = thisWait;
        queued = true;
        hub.unsent().large().await(onRoom);
        hub.history().after(MAX_WAIT_FOR_ROOM, () -> {
            if (thisWait.equals(wait)) {
                endWait();
            }
        });
    }

    /** It may have left some of the room that it waited for, or all. */
    private void passTurnOn() {
        if (queued) {
            queued = false;
            hub.unsent().large().stopAwaiting(onRoom);
            hub.history().after(Duration.ZERO, hub.unsent().large()::wakeFirst);
        }
    }

    private void endWait() {
        if (wait != null) {
            wait = null;
            read();
        }
    }

    /** Something else may be next now. */
    private void endWaitSoon() {
        if (wait != null) {
            hub.history().after(Duration.ZERO, onRoom);
        }
    }

    private Dealt deal(History.Stretch stretch) {
        advanced = true;
        if (stretch.firstEntry() > Position.entry(next)) {
            skipTo(Position.of(stretch.firstEntry(), 0));
        }
        for (Page page : stretch.pages()) {
            Dealt dealt = stopped ? Dealt.UNTIL_FULL : deal(page);
            if (dealt != Dealt.ALL) {
                return dealt;
            }
        }
        return Dealt.ALL;
    }

    private Dealt deal(Page page) {
        for (int index = Math.max(1, Position.index(next)); index <= page.size(); index++) {
            next = Position.of(page.number(), index);
            for (Leg leg : legs.matching(page.envelope(index))) {
                if (leg.from <= next && next < leg.until) {
                    if (subscriber.outlet.isFull()) {
                        return Dealt.UNTIL_FULL;
                    }
                    if (!hub.deliver(leg.subscription, leg.head, page, index)) {
                        return Dealt.UNTIL_NO_ROOM;
                    }
                    leg.from = next + 1;
                    leg.owedGapIfTrimmed = true;
                }
            }
        }
        next = Position.endOf(page.number()) + 1;
        return Dealt.ALL;
    }

    private void skipTo(long oldestKept) {
        Cursor resumed = new Cursor(hub.state().epoch(), oldestKept - 1);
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
