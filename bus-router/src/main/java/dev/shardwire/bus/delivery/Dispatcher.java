package dev.shardwire.bus.delivery;

import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.log.State;
import dev.shardwire.bus.topology.Bus;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.memory.Pool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies a partition's log entries to its state, and hands their messages to the subscribers. On the state loop. */
public final class Dispatcher {
    private static final int CURSORS_A_ROUND = 2000;
    private static final int ROUNDS_IN_A_LOG = 32;

    /** A feed's reader has no subscription between two pages, and should find the next one in memory. */
    private static final int TIDIES_UNTIL_IDLE = 2;

    private final History history;
    private final RetainedRead.Access retained;
    private final SubscriptionIndex index;
    private final long maxLogBytes;
    private final Pool unwritten;
    private final Executor loop;
    private final List<Subscriber> toFlush = new ArrayList<>();
    private @Nullable State state;
    private long cursorsSentAtEntry;
    private long bytesSinceCursors;
    private long deliveries;
    private int tidiesSinceSubscribed = TIDIES_UNTIL_IDLE;

    /**
     * @param unwritten for the messages that sockets and feeds have yet to write
     * @param maxLogBytes what the log keeps at least
     */
    public Dispatcher(
            History history, RetainedRead.Access retained, Pool unwritten, SubscriptionLimit limit, long maxLogBytes) {
        this.history = history;
        this.retained = retained;
        this.unwritten = unwritten;
        this.maxLogBytes = maxLogBytes;
        index = new SubscriptionIndex(limit);
        loop = task -> history.after(Duration.ZERO, task);
    }

    public State state() {
        if (state == null) {
            throw Refusal.unavailable("This replica has not reached Redis yet. Try again shortly.");
        }
        return state;
    }

    public boolean hasState() {
        return state != null;
    }

    public History history() {
        return history;
    }

    /** For a new socket or feed, with the subject of its token. Any thread may call it. */
    public ReaderMemory memoryFor(@Nullable String subject) {
        return new ReaderMemory(unwritten, subject, loop);
    }

    /** While nobody here reads the partition, only the entries that change its state need to be applied. */
    public boolean hasReaders() {
        return tidiesSinceSubscribed < TIDIES_UNTIL_IDLE;
    }

    public long deliveries() {
        return deliveries;
    }

    /** This router's subscriptions on a bus. */
    public Stream<Identity.Listening> listening(String busId) {
        return index.of(busId).stream()
                .map(one -> new Identity.Listening(one.pattern, one.subscriber.identity(), false));
    }

    public void load(State loaded) {
        State before = state;
        state = loaded;
        history.clear();
        cursorsSentAtEntry = loaded.lastEntry();
        if (before != null) {
            index.subscribers().forEach(subscriber -> subscriber.reloaded(before, loaded));
            flush();
        }
    }

    public void apply(NumberedBatch next, int storedBytes) {
        List<Bus> displaced = state().apply(next.batch());
        history.add(next);
        for (Bus bus : displaced) {
            index.of(bus.id()).forEach(subscription -> subscription.subscriber.displaced(subscription));
        }
        if (state().retained().movedIn(next.number())) {
            // One that is being given its values finishes first, or frequent moves would never let it.
            index.all().stream()
                    .filter(subscription -> !subscription.isMuted())
                    .filter(subscription -> subscription.missedMoveAfter(next.number() - 1, state()))
                    .forEach(subscription -> subscription.subscriber.resendRetained(subscription));
        }
        fanOut(next);
        bytesSinceCursors += storedBytes;
        if (bytesSinceCursors > maxLogBytes / ROUNDS_IN_A_LOG) {
            refreshCursors();
        }
        flush();
    }

    /** Passes over entries that change nothing. Call it only while there are no {@linkplain #hasReaders readers}. */
    public void skipTo(long entry) {
        state().skipTo(entry);
        history.clear();
    }

    /**
     * Tells the subscribers that this replica may be missing messages which other replicas have.
     *
     * @param isAlone whether other partitions still work
     */
    public void announceStale(boolean isAlone) {
        index.subscribers().forEach(subscriber -> subscriber.stale(isAlone));
    }

    /** Call now and then. */
    public void tidy(long nowMicros) {
        history.expire(nowMicros);
        if (index.size() == 0 && hasReaders()) {
            tidiesSinceSubscribed++;
        }
        if (state != null) {
            refreshCursors();
            flush();
        }
    }

    void add(Subscription subscription) {
        index.add(subscription);
        tidiesSinceSubscribed = 0;
    }

    RetainedRead.Access retained() {
        return retained;
    }

    SubscriptionIndex index() {
        return index;
    }

    void countDelivery() {
        deliveries++;
    }

    /** A subscriber is flushed once for each log entry, however many of its messages it got. */
    void flushLater(Subscriber subscriber) {
        toFlush.add(subscriber);
    }

    private void fanOut(NumberedBatch batch) {
        int number = 1;
        while (number <= batch.size()) {
            List<Subscription> matching = index.matching(batch.logged(number).envelope());
            int end = matching.isEmpty() ? number + 1 : batch.endOfRun(number);
            if (end > number + 1) {
                matching = offerAll(batch.outgoing(number, end), matching);
            }
            for (; number < end; number++) {
                for (int i = 0; i < matching.size(); i++) {
                    Subscription subscription = matching.get(i);
                    subscription.subscriber.offer(subscription, batch.outgoing(number));
                }
            }
        }
    }

    /** Returns the subscriptions that did not take the run. */
    private List<Subscription> offerAll(List<OutgoingMessage> run, List<Subscription> matching) {
        List<Subscription> left = new ArrayList<>();
        matching.forEach(subscription -> subscription.subscriber.countMatch(1));
        for (Subscription subscription : matching) {
            if (subscription.subscriber.offerAll(subscription, run)) {
                deliveries += run.size();
            } else {
                left.add(subscription);
            }
        }
        matching.forEach(subscription -> subscription.subscriber.countMatch(-1));
        return left;
    }

    /** Quiet subscriptions get a fresh cursor in turns, sized so that all have had one before half the log is new. */
    private void refreshCursors() {
        Cursor head = state().head();
        long share = (long) Math.ceil(2.0 * bytesSinceCursors / maxLogBytes * index.size());
        for (Subscription subscription : index.nextInTurn(Math.max(CURSORS_A_ROUND, share))) {
            long last = subscription.lastCursorEntry();
            if (last <= cursorsSentAtEntry && last < head.entry()) {
                subscription.subscriber.offerCursor(subscription, head);
            }
        }
        cursorsSentAtEntry = head.entry();
        bytesSinceCursors = 0;
    }

    void flush() {
        toFlush.forEach(Subscriber::flush);
        toFlush.clear();
    }
}
