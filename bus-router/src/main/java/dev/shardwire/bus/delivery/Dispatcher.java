package dev.shardwire.bus.delivery;

import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.routing.Envelope;
import dev.shardwire.bus.routing.PatternIndex;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Pool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** This replica's state and subscriptions: applies each log entry and hands out its messages. On the state loop. */
public final class Dispatcher {
    private static final int CURSORS_A_ROUND = 2000;
    private static final int ROUNDS_IN_A_LOG = 32;
    /** Each subscription holds copies of its bus's path, its pattern and its label, so a count alone bounds no memory. */
    private static final long CHARS_EACH = 80;

    private static final long MIN_CHARS_IN_ALL = 16_000_000;

    private final History history;
    private final int maxSubscriptions;
    private final long maxChars;
    private final long maxLogBytes;
    private final Pool unwritten;
    private final Executor loop;
    private final PatternIndex<Subscription> patterns = new PatternIndex<>();
    private final Map<String, Set<Subscription>> byBus = new HashMap<>();
    /** In the order in which they are next offered a fresh cursor. */
    private final RoundRobin<Subscription> turns = new RoundRobin<>();

    private final List<Subscriber> toFlush = new ArrayList<>();
    private @Nullable State state;
    private long cursorsSentAtEntry;
    private long bytesSinceCursors;
    private long deliveries;
    private long chars;

    /** @param unwritten for the messages that sockets and feeds have yet to write */
    public Dispatcher(History history, Pool unwritten, int maxSubscriptions, long maxLogBytes) {
        this.history = history;
        this.maxSubscriptions = maxSubscriptions;
        this.unwritten = unwritten;
        loop = task -> history.after(Duration.ZERO, task);
        this.maxLogBytes = maxLogBytes;
        maxChars = Math.max(MIN_CHARS_IN_ALL, CHARS_EACH * maxSubscriptions);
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

    /** For a new socket or feed, with the subject of its token. Any thread may call it. */
    public ReaderMemory memoryFor(@Nullable String subject) {
        return new ReaderMemory(unwritten, subject, loop);
    }

    public int subscriptions() {
        return turns.size();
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

    public void apply(NumberedBatch page, int storedBytes) {
        State current = state();
        List<Bus> displaced = current.apply(page.batch());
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
        if (bytesSinceCursors > maxLogBytes / ROUNDS_IN_A_LOG) {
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
        if (turns.size() >= maxSubscriptions) {
            throw Refusal.tooMany(
                    "This replica has " + maxSubscriptions + " subscriptions, its shardwire.bus.max-subscriptions.");
        }
        list(subscription);
        subscription.node = turns.join(subscription);
    }

    void remove(Subscription subscription) {
        if (subscription.node != null) {
            turns.leave(subscription.node);
            subscription.node = null;
        }
        unlist(subscription);
    }

    /** Throws a refusal if there is no room for it. */
    void list(Subscription subscription) {
        if (chars + subscription.chars() > maxChars) {
            throw Refusal.tooMany("The paths, patterns and labels of this replica's subscriptions may have " + maxChars
                    + " characters in all. Use shorter ones, or another replica.");
        }
        chars += subscription.chars();
        subscription.key = patterns.add(subscription.pattern, subscription.path, subscription);
        byBus.computeIfAbsent(subscription.busId, first -> new HashSet<>(2)).add(subscription);
    }

    void unlist(Subscription subscription) {
        if (subscription.key != null) {
            patterns.remove(subscription.key);
            subscription.key = null;
            chars -= subscription.chars();
            byBus.computeIfPresent(
                    subscription.busId,
                    (id, others) -> others.remove(subscription) && others.isEmpty() ? null : others);
        }
    }

    /** Says whether the outlet took it. */
    boolean deliver(Subscription subscription, byte[] head, NumberedBatch page, int index) {
        if (!subscription.owner.outlet.message(head, page.tail(index))) {
            return false;
        }
        subscription.toldEntry = page.number();
        deliveries++;
        return true;
    }

    private List<Subscriber> subscribers() {
        return turns.all().stream()
                .map(subscription -> subscription.owner)
                .distinct()
                .toList();
    }

    private void fanOut(NumberedBatch page) {
        Envelope envelope = null;
        List<Subscription> matching = List.of();
        for (int index = 1; index <= page.size(); index++) {
            if (!page.envelope(index).equals(envelope)) {
                envelope = page.envelope(index);
                matching = patterns.matching(envelope);
                matching.forEach(subscription -> flushLater(subscription.owner));
            }
            for (int i = 0; i < matching.size(); i++) {
                Subscription subscription = matching.get(i);
                subscription.owner.offer(subscription, page, index);
            }
        }
    }

    /** Quiet subscriptions get a fresh cursor in turns, sized so that all have had one before half the log is new. */
    private void refreshCursors() {
        State current = state();
        Cursor head = current.head();
        long share = (long) Math.ceil(2.0 * bytesSinceCursors / maxLogBytes * turns.size());
        for (Subscription subscription : turns.next(Math.max(CURSORS_A_ROUND, share))) {
            boolean quiet =
                    subscription.toldEntry <= cursorsSentAtEntry && subscription.toldEntry < current.lastEntry();
            Outlet outlet = subscription.owner.outlet;
            if (quiet && subscription.isLive() && !outlet.isFull() && outlet.cursor(subscription.label, head)) {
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
