package dev.shardwire.bus.delivery;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.Positions;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.TransientQueue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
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
    private @Nullable TransientQueue<Subscription, TransientMessage> transients;
    /** How many of its subscriptions match the run that is being offered. */
    private int matchesOfRun;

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
        begin(add(label, pattern, bus), start);
    }

    /**
     * Like {@link #subscribe}, for one that gets the retained values first and after each gap.
     *
     * @param start null unless it has had them, and resumes
     * @return completes with the end of the log, before any value is sent
     */
    public CompletableFuture<Cursor> subscribeRetained(String label, String pattern, Bus bus, @Nullable Start start) {
        Subscription subscription = add(label, pattern, bus);
        var retained = new RetainedReplay(subscription, outlet, dispatcher);
        subscription.getsRetainedFrom(retained);
        if (start == null) {
            return retained.start();
        }
        begin(subscription, start);
        return CompletableFuture.completedFuture(dispatcher.state().head());
    }

    /**
     * Gives a subscription the retained values, after which it is a plain one again. It must not be getting them already.
     *
     * @param isNew if not, it goes on from where it stood, and so misses nothing
     * @return completes with the cut, before any value is sent
     */
    public CompletableFuture<Cursor> sendRetainedOnce(String label, boolean isNew) {
        Subscription subscription = requireNonNull(byLabel.get(label));
        Cursor stood = isNew ? null : cursor(label);
        if (replay != null) {
            replay.remove(subscription);
        }
        var retained = new RetainedReplay(subscription, outlet, dispatcher);
        subscription.getsRetainedFrom(retained);
        return retained.startOnce(stood);
    }

    public void unsubscribe(String label) {
        Subscription subscription = byLabel.remove(label);
        if (subscription != null) {
            if (replay != null) {
                replay.remove(subscription);
            }
            remove(subscription);
            if (transients != null) {
                transients.remove(subscription);
                // What is staged must not follow the answer.
                outlet.flush();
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
        List<Subscription> all = List.copyOf(byLabel.values());
        byLabel.clear();
        all.forEach(this::remove);
        if (transients != null) {
            transients.clear();
        }
    }

    Identity identity() {
        return outlet.identity();
    }

    /** A message that cannot be delivered now stays in the log, for the replay. */
    void offer(Subscription subscription, OutgoingMessage message) {
        if (!subscription.wants(message)) {
            return;
        }
        flushLater();
        boolean delivered =
                replay == null && !outlet.isFull() && deliver(subscription, subscription.sinkIn(outlet), message);
        if (!delivered && isLive(subscription)) {
            fallBehind(
                    subscription, new Start(message.position(), Start.Promise.NOTHING_MISSED), Replay.Cause.TOO_SLOW);
        }
    }

    /** Call it for each matching subscription before any is offered the run, and with -1 after all were. */
    void countMatch(int change) {
        matchesOfRun += change;
    }

    /** False if the messages must be offered one by one, as when another subscription's may belong between them. */
    boolean offerAll(Subscription subscription, List<OutgoingMessage> run) {
        if (matchesOfRun > 1
                || replay != null
                || subscription.isMuted()
                || !subscription.sinkIn(outlet).offerAll(run)) {
            return false;
        }
        flushLater();
        subscription.hadCursorOf(run.get(0).entry());
        return true;
    }

    /** It does not wait for the log, however far behind the subscription is. */
    void offer(Subscription subscription, TransientMessage message, TransientFanOut from) {
        if (subscription.ending() == null && outlet.transientBytes() > 0) {
            transients = transients != null ? transients : from.queueFor(outlet);
            flushLater();
            transients.offer(subscription, message);
        }
    }

    /** Says whether the outlet took it. */
    boolean deliver(Subscription subscription, Outlet.Sink sink, OutgoingMessage message) {
        if (!subscription.wants(message)) {
            return true;
        }
        if (!sink.offer(message)) {
            return false;
        }
        subscription.hadCursorOf(message.entry());
        dispatcher.countDelivery();
        return true;
    }

    void offerCursor(Subscription subscription, Cursor head) {
        if (isLive(subscription)
                && !subscription.isMuted()
                && !outlet.isFull()
                && outlet.cursor(subscription.label, head)) {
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
        if (follow(subscription, state) != null) {
            resendRetained(subscription);
        }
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

    /** The subscription may have missed messages before the cursor. */
    void gap(Subscription subscription, Cursor cursor) {
        if (!resendRetained(subscription)) {
            outlet.gap(subscription.label, cursor);
        }
    }

    /** False if it did not ask for retained values. */
    boolean resendRetained(Subscription subscription) {
        RetainedReplay retained = subscription.retained();
        if (retained != null) {
            retained.startOver();
        }
        return retained != null;
    }

    /** Stops reading the log for a subscription that is about to get its retained values. False if that ends it. */
    boolean leaveLog(Subscription subscription) {
        if (replay != null) {
            replay.remove(subscription);
        }
        endIfDue(subscription);
        return subscription.ending() == null;
    }

    /** Goes on with the log, after the retained values up to this cursor. */
    void resume(Subscription subscription, Cursor cut) {
        State state = dispatcher.state();
        begin(subscription, Start.after(cut, requireNonNull(state.forest().withId(subscription.busId)), state));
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

    private Subscription add(String label, String pattern, Bus bus) {
        if (closed) {
            throw Refusal.unavailable("The socket has closed.");
        }
        Subscription subscription = new Subscription(this, label, pattern, bus.id(), bus.path());
        dispatcher.add(subscription);
        byLabel.put(label, subscription);
        return subscription;
    }

    private void remove(Subscription subscription) {
        dispatcher.index().remove(subscription);
        RetainedReplay retained = subscription.retained();
        if (retained != null) {
            retained.stop();
        }
    }

    private void begin(Subscription subscription, Start start) {
        State state = dispatcher.state();
        long lastSeen = Positions.entry(start.position() - 1);
        subscription.hadCursorOf(lastSeen);
        if (start.promise() == Start.Promise.GAP
                || subscription.isMuted()
                || subscription.missedMoveAfter(lastSeen, state)) {
            gap(subscription, new Cursor(state.epoch(), start.position() - 1));
        }
        if (!subscription.isMuted() && start.position() <= state.head().position()) {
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
