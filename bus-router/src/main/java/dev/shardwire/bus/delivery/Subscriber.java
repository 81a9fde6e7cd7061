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
 * The subscriptions of one socket or feed. While any of them is behind, a message for another joins the same
 * {@link Replay} rather than overtaking, so the outlet sees the log's order.
 */
public final class Subscriber {
    private static final int MAX_MOVES_WHILE_BEHIND = 64;

    final Outlet outlet;
    boolean awaitsFlush;

    private final Dispatcher dispatcher;
    private final Grant grant;
    private final Map<String, Subscription> byLabel = new HashMap<>(2);
    private @Nullable Replay replay;
    private boolean closed;

    public Subscriber(Dispatcher dispatcher, Outlet outlet, Grant grant) {
        this.dispatcher = dispatcher;
        this.outlet = outlet;
        this.grant = grant;
    }

    /** Whatever this gives the outlet waits for its next flush, so that an acknowledgement can go first. */
    public void subscribe(String label, String pattern, Bus bus, Start start) {
        if (closed) {
            throw Refusal.unavailable("The socket has closed.");
        }
        if (byLabel.containsKey(label)) {
            throw new Refusal(
                    409, "sub-taken", "'sub' " + Refusal.quote(label) + " is in use. Unsubscribe, or choose another.");
        }
        Subscription subscription = new Subscription(this, label, pattern, bus.id(), bus.path());
        dispatcher.add(subscription);
        byLabel.put(label, subscription);
        begin(subscription, start);
    }

    public void unsubscribe(String label) {
        Subscription subscription = byLabel.remove(label);
        if (subscription != null) {
            dispatcher.remove(subscription);
            if (replay != null) {
                replay.remove(subscription);
            }
        }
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
        byLabel.values().forEach(dispatcher::remove);
        byLabel.clear();
    }

    void offer(Subscription subscription, NumberedBatch page, int index) {
        boolean delivered = replay == null
                && !outlet.isFull()
                && dispatcher.deliver(subscription, subscription.head(), page, index);
        if (!delivered && subscription.isLive()) {
            Start here = new Start(Positions.of(page.number(), index), Start.Promise.NOTHING_MISSED);
            replay().add(subscription, here, Replay.Cause.OUTRUN);
        }
    }

    /** The entry just applied has moved, renamed or removed the subscription's bus. */
    void displaced(Subscription subscription, State state) {
        long here = Positions.of(state.lastEntry(), 0);
        Replay.Leg last = subscription.isLive() ? null : subscription.legs.get(subscription.legs.size() - 1);
        if (last != null) {
            last.until = here;
        }
        if (follow(subscription, state) == null) {
            endIfDue(subscription);
        } else if (subscription.legs.size() > MAX_MOVES_WHILE_BEHIND) {
            overtaken();
        } else if (last != null) {
            replay().add(subscription, new Start(here, Start.Promise.NOTHING_MISSED), last.cause);
        }
    }

    /** The replica has loaded its state afresh: each subscription returns with its cursor, as a client would. */
    void reloaded(State before, State state) {
        List<Subscription> all = List.copyOf(byLabel.values());
        List<Cursor> cursors = all.stream().map(one -> cursor(one, before)).toList();
        stopReplay();
        for (int i = 0; i < all.size(); i++) {
            Subscription subscription = all.get(i);
            Bus bus = subscription.ending == null ? follow(subscription, state) : null;
            if (bus != null) {
                begin(subscription, Start.after(cursors.get(i), bus, state));
            } else {
                outlet.gap(subscription.label, state.head());
                endIfDue(subscription);
            }
        }
    }

    void caughtUp() {
        stopReplay().forEach(this::endIfDue);
        outlet.flush();
    }

    void overtaken() {
        close();
        outlet.overtaken();
    }

    private void begin(Subscription subscription, Start start) {
        State state = dispatcher.state();
        subscription.toldEntry = Positions.entry(start.position() - 1);
        if (start.promise() == Start.Promise.GAP) {
            outlet.gap(subscription.label, new Cursor(state.epoch(), start.position() - 1));
        }
        if (start.position() <= state.head().position()) {
            replay().add(subscription, start, Replay.Cause.RETURNED);
        }
    }

    /** Points the subscription at where its bus is now and returns the bus, or marks it as ending. */
    private @Nullable Bus follow(Subscription subscription, State state) {
        Bus bus = state.forest().withId(subscription.busId);
        dispatcher.unlist(subscription);
        if (bus == null) {
            subscription.ending = new Refusal(410, "bus-gone", "The bus " + subscription.path + " no longer exists.");
            return null;
        }
        if (!grant.covers(bus.path())) {
            subscription.ending = Refusal.forbidden("The bus has moved outside the token's 'buses' claim.");
            return null;
        }
        subscription.moveTo(bus.path());
        try {
            dispatcher.list(subscription);
            return bus;
        } catch (Refusal noRoom) {
            subscription.ending = noRoom;
            return null;
        }
    }

    private void endIfDue(Subscription subscription) {
        Refusal ending = subscription.ending;
        if (ending != null && subscription.isLive()) {
            unsubscribe(subscription.label);
            outlet.ended(subscription.label, ending);
        }
    }

    private Cursor cursor(Subscription subscription, State state) {
        return replay == null || subscription.isLive()
                ? state.head()
                : new Cursor(state.epoch(), replay.firstUndealt(subscription) - 1);
    }

    private Replay replay() {
        if (replay == null) {
            replay = new Replay(this, dispatcher);
        }
        return replay;
    }

    private List<Subscription> stopReplay() {
        List<Subscription> wereBehind = replay == null ? List.of() : replay.stop();
        replay = null;
        return wereBehind;
    }
}
