package dev.shardwire.bus.delivery;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.Positions;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.Refusal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The subscriptions of one socket or feed in one partition. While any of them is behind, a message for another joins the same
 * {@link Replay} rather than overtaking, so the outlet sees the log's order.
 */
public final class Subscriber {
    private final Dispatcher dispatcher;
    private final Outlet outlet;
    private final Grant grant;
    private final Map<String, Subscription> byLabel = new HashMap<>(2);
    private @Nullable Replay replay;
    private boolean awaitsFlush;
    private boolean closed;

    public Subscriber(Dispatcher dispatcher, Outlet outlet, Grant grant) {
        this.dispatcher = dispatcher;
        this.outlet = outlet;
        this.grant = grant;
    }

    /**
     * Whatever this gives the outlet waits for its next flush, so that an acknowledgement can go first.
     *
     * @param label one that it does not {@linkplain #has have}
     */
    public void subscribe(String label, String pattern, Bus bus, Start start) {
        if (closed) {
            throw Refusal.unavailable("The socket has closed.");
        }
        Subscription subscription = new Subscription(this, label, pattern, bus.id(), bus.path());
        dispatcher.add(subscription);
        byLabel.put(label, subscription);
        begin(subscription, start);
    }

    public void unsubscribe(String label) {
        Subscription subscription = byLabel.remove(label);
        if (subscription != null) {
            dispatcher.index().remove(subscription);
            if (replay != null) {
                replay.remove(subscription);
            }
        }
    }

    public boolean has(String label) {
        return byLabel.containsKey(label);
    }

    public boolean isBehind() {
        return replay != null;
    }

    /** Up to where a subscription has been given all its messages. */
    public Cursor cursor(String label) {
        return cursor(requireNonNull(byLabel.get(label)), dispatcher.state());
    }

    public void close() {
        closed = true;
        stopReplay();
        byLabel.values().forEach(dispatcher.index()::remove);
        byLabel.clear();
    }

    /** A message that cannot be delivered now stays in the log, for the replay. */
    void offer(Subscription subscription, OutgoingMessage message) {
        flushLater();
        boolean delivered =
                replay == null && !outlet.isFull() && deliver(subscription, subscription.sinkIn(outlet), message);
        if (!delivered && isLive(subscription)) {
            fallBehind(
                    subscription, new Start(message.position(), Start.Promise.NOTHING_MISSED), Replay.Cause.TOO_SLOW);
        }
    }

    /** Says whether the outlet took it. */
    boolean deliver(Subscription subscription, Outlet.Sink sink, OutgoingMessage message) {
        if (!sink.offer(message)) {
            return false;
        }
        subscription.hadCursorOf(message.entry());
        dispatcher.countDelivery();
        return true;
    }

    void offerCursor(Subscription subscription, Cursor head) {
        if (isLive(subscription) && !outlet.isFull() && outlet.cursor(subscription.label, head)) {
            subscription.hadCursorOf(head.entry());
            flushLater();
        }
    }

    /** The entry just applied has moved, renamed or removed the subscription's bus. */
    void displaced(Subscription subscription) {
        // The same entry may have closed this subscriber already, through another of its subscriptions.
        if (closed || subscription.ending() != null) {
            return;
        }
        flushLater();
        State state = dispatcher.state();
        follow(subscription, state);
        if (isLive(subscription)) {
            endIfDue(subscription);
        } else {
            requireNonNull(replay).displaced(subscription, Positions.of(state.lastEntry(), 0));
        }
    }

    /** The replica has loaded its state afresh: each subscription returns with its cursor, as a client would. */
    void reloaded(State before, State state) {
        List<Subscription> all = List.copyOf(byLabel.values());
        List<Cursor> cursors = all.stream().map(one -> cursor(one, before)).toList();
        stopReplay();
        flushLater();
        for (int i = 0; i < all.size(); i++) {
            Subscription subscription = all.get(i);
            Bus bus = subscription.ending() == null ? follow(subscription, state) : null;
            if (bus != null) {
                begin(subscription, Start.after(cursors.get(i), bus, state));
            } else {
                outlet.gap(subscription.label, state.head());
                endIfDue(subscription);
            }
        }
    }

    void stale(boolean isAlone) {
        if (isAlone) {
            byLabel.keySet().forEach(outlet::stale);
        } else {
            outlet.stale(null);
        }
    }

    void flush() {
        awaitsFlush = false;
        outlet.flush();
    }

    void caughtUp() {
        stopReplay().forEach(this::endIfDue);
        outlet.flush();
    }

    void overtaken() {
        close();
        outlet.overtaken();
    }

    private boolean isLive(Subscription subscription) {
        return replay == null || !replay.serves(subscription);
    }

    private void flushLater() {
        if (!awaitsFlush) {
            awaitsFlush = true;
            dispatcher.flushLater(this);
        }
    }

    private void begin(Subscription subscription, Start start) {
        State state = dispatcher.state();
        subscription.hadCursorOf(Positions.entry(start.position() - 1));
        if (start.promise() == Start.Promise.GAP) {
            outlet.gap(subscription.label, new Cursor(state.epoch(), start.position() - 1));
        }
        if (start.position() <= state.head().position()) {
            fallBehind(subscription, start, Replay.Cause.RETURNED);
        }
    }

    /** Points the subscription at where its bus is now and returns the bus, or marks it as ending. */
    private @Nullable Bus follow(Subscription subscription, State state) {
        try {
            Bus bus = state.forest().withId(subscription.busId);
            if (bus == null) {
                throw new Refusal(410, "bus-gone", "The bus " + subscription.path() + " no longer exists.");
            }
            if (!grant.covers(bus.path())) {
                throw Refusal.forbidden("The bus has moved outside the token's 'buses' claim.");
            }
            dispatcher.index().move(subscription, bus.path());
            subscription.moveTo(bus.path());
            return bus;
        } catch (Refusal why) {
            subscription.endWith(why);
            return null;
        }
    }

    private void endIfDue(Subscription subscription) {
        Refusal ending = subscription.ending();
        if (ending != null) {
            unsubscribe(subscription.label);
            outlet.ended(subscription.label, ending);
        }
    }

    private Cursor cursor(Subscription subscription, State state) {
        return replay == null || !replay.serves(subscription)
                ? state.head()
                : new Cursor(state.epoch(), replay.firstUndelivered(subscription) - 1);
    }

    private void fallBehind(Subscription subscription, Start start, Replay.Cause cause) {
        if (replay == null) {
            replay = new Replay(this, outlet, dispatcher);
        }
        replay.add(subscription, start, cause);
    }

    private List<Subscription> stopReplay() {
        List<Subscription> wereBehind = replay == null ? List.of() : replay.stop();
        replay = null;
        return wereBehind;
    }
}
