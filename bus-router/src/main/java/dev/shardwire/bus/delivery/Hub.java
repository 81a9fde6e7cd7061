package dev.shardwire.bus.delivery;

import dev.shardwire.bus.log.State;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.Interests;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** This replica's state and subscriptions: applies each log entry and hands out its messages. On the state loop. */
public final class Hub {
    private static final int CURSORS_A_ROUND = 2000;

    private final History history;
    private final int maxSubscriptions;
    private final long bytesBetweenCursors;
    private final Interests<Subscription> interests = new Interests<>();
    private final Map<String, Set<Subscription>> byBus = new HashMap<>();
    /** In the order in which they are next offered a fresh cursor. */
    private final Set<Subscription> all = new LinkedHashSet<>();

    private final List<Subscriber> toFlush = new ArrayList<>();
    private @Nullable State state;
    private long cursorsSentAtEntry;
    private long bytesSinceCursors;
    private long deliveries;

    public Hub(History history, int maxSubscriptions, long maxLogBytes) {
        this.history = history;
        this.maxSubscriptions = maxSubscriptions;
        bytesBetweenCursors = maxLogBytes / 4;
    }

    public State state() {
        if (state == null) {
            throw Refusal.unavailable("This replica has not reached Redis yet. Try again shortly.");
        }
        return state;
    }

    public History history() {
        return history;
    }

    public int subscriptions() {
        return all.size();
    }

    public long deliveries() {
        return deliveries;
    }

    public void load(State loaded) {
        State before = state;
        state = loaded;
        history.clear();
        cursorsSentAtEntry = loaded.lastEntry();
        if (before != null) {
            for (Subscriber subscriber : subscribers()) {
                subscriber.reloaded(before, loaded);
                flushLater(subscriber);
            }
            flush();
        }
    }

    public void apply(Page page, int storedBytes) {
        State current = state();
        List<Bus> displaced = current.apply(page.entry());
        history.add(page);
        for (Bus bus : displaced) {
            for (Subscription subscription : List.copyOf(byBus.getOrDefault(bus.id(), Set.of()))) {
                // An earlier one may have closed their subscriber.
                if (subscription.key != null) {
                    subscription.owner.displaced(subscription, current);
                    flushLater(subscription.owner);
                }
            }
        }
        fanOut(page);
        bytesSinceCursors += storedBytes;
        if (bytesSinceCursors > bytesBetweenCursors) {
            refreshCursors();
        }
        flush();
    }

    /** Tells the subscribers that this replica may be missing messages which other replicas have. */
    public void announceStale() {
        subscribers().forEach(subscriber -> subscriber.outlet.stale());
    }

    /** Call now and then. */
    public void tidy(long nowMicros) {
        history.expire(nowMicros);
        if (state != null) {
            refreshCursors();
            flush();
        }
    }

    void add(Subscription subscription) {
        if (all.size() >= maxSubscriptions) {
            throw Refusal.tooMany(
                    "This replica has " + maxSubscriptions + " subscriptions, its shardwire.bus.max-subscriptions.");
        }
        all.add(subscription);
        list(subscription);
    }

    void remove(Subscription subscription) {
        all.remove(subscription);
        unlist(subscription);
    }

    void list(Subscription subscription) {
        subscription.key = interests.add(subscription.pattern, subscription.path, subscription);
        byBus.computeIfAbsent(subscription.busId, first -> new HashSet<>(2)).add(subscription);
    }

    void unlist(Subscription subscription) {
        if (subscription.key != null) {
            interests.remove(subscription.key);
            subscription.key = null;
            byBus.computeIfPresent(
                    subscription.busId,
                    (id, others) -> others.remove(subscription) && others.isEmpty() ? null : others);
        }
    }

    void deliver(Subscription subscription, byte[] head, Page page, int index) {
        subscription.owner.outlet.message(head, page.tail(index));
        subscription.toldEntry = page.number();
        deliveries++;
    }

    private List<Subscriber> subscribers() {
        return all.stream().map(subscription -> subscription.owner).distinct().toList();
    }

    private void fanOut(Page page) {
        Envelope envelope = null;
        List<Subscription> matching = List.of();
        for (int index = 1; index <= page.size(); index++) {
            if (!page.envelope(index).equals(envelope)) {
                envelope = page.envelope(index);
                matching = interests.matching(envelope);
                matching.forEach(subscription -> flushLater(subscription.owner));
            }
            for (int i = 0; i < matching.size(); i++) {
                Subscription subscription = matching.get(i);
                subscription.owner.offer(subscription, page, index);
            }
        }
    }

    /** Quiet subscriptions get a fresh cursor, in turns, so that a round costs the same however many there are. */
    private void refreshCursors() {
        State current = state();
        List<Subscription> round = all.stream().limit(CURSORS_A_ROUND).toList();
        for (Subscription subscription : round) {
            all.remove(subscription);
            all.add(subscription);
            boolean quiet =
                    subscription.toldEntry <= cursorsSentAtEntry && subscription.toldEntry < current.lastEntry();
            if (quiet && subscription.isLive() && !subscription.owner.outlet.isFull()) {
                subscription.owner.outlet.cursor(subscription.label, current.head());
                subscription.toldEntry = current.lastEntry();
                flushLater(subscription.owner);
            }
        }
        cursorsSentAtEntry = current.lastEntry();
        bytesSinceCursors = 0;
    }

    private void flushLater(Subscriber subscriber) {
        if (!subscriber.awaitsFlush) {
            subscriber.awaitsFlush = true;
            toFlush.add(subscriber);
        }
    }

    private void flush() {
        for (Subscriber subscriber : toFlush) {
            subscriber.awaitsFlush = false;
            subscriber.outlet.flush();
        }
        toFlush.clear();
    }
}
