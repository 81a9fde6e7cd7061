package dev.shardwire.bus.delivery;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.bus.log.Cursor;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives one subscription its retained values: at its start, and again in place of whatever it missed. Meanwhile the
 * subscription gets nothing from the log, and afterwards it goes on from the cut of the read.
 */
final class RetainedReplay {
    private static final Duration RETRY = Duration.ofMillis(250);
    private static final Duration WAIT_FOR_ROOM = Duration.ofMillis(20);

    private final Subscription subscription;
    private final Outlet outlet;
    private final Dispatcher dispatcher;

    /** Null while the subscription is live, or waits to start over. */
    private @Nullable RetainedRead read;

    /** Waits for the first cut. */
    private @Nullable CompletableFuture<Cursor> starting;

    /** Where the subscription goes on afterwards; null for the cut. */
    private @Nullable Cursor resumesAt;

    private boolean isOnce;
    private boolean isRunning;
    private boolean isToldOfGap;
    private long starts;

    RetainedReplay(Subscription subscription, Outlet outlet, Dispatcher dispatcher) {
        this.subscription = subscription;
        this.outlet = outlet;
        this.dispatcher = dispatcher;
    }

    boolean isRunning() {
        return isRunning;
    }

    /** Completes with the cut before the first value is sent. If it fails, the subscription is over. */
    CompletableFuture<Cursor> start() {
        var cut = new CompletableFuture<Cursor>();
        starting = cut;
        isRunning = true;
        open();
        return cut;
    }

    CompletableFuture<Cursor> startOnce(@Nullable Cursor thenFrom) {
        isOnce = true;
        resumesAt = thenFrom;
        return start();
    }

    /** Sends {@code gap}, and all values again. It does so later, as the caller may be going through subscriptions. */
    void startOver() {
        startOverAfter(Duration.ZERO);
    }

    void stop() {
        giveUpRead();
        if (starting != null) {
            starting.completeExceptionally(
                    requireNonNullElse(subscription.ending(), Refusal.unavailable("The subscription has ended.")));
        }
    }

    private void startOverAfter(Duration delay) {
        giveUpRead();
        isRunning = true;
        long start = starts;
        dispatcher.history().after(delay, () -> {
            if (start == starts && subscription.subscriber.leaveLog(subscription)) {
                open();
            }
        });
    }

    /** It gets another with the cut, but must not take itself for current until there is one. */
    private void tellOfGap() {
        if (!isToldOfGap) {
            isToldOfGap = true;
            outlet.gap(subscription.label, dispatcher.state().head());
            outlet.flush();
        }
    }

    private void giveUpRead() {
        starts++;
        if (read != null) {
            read.close();
            read = null;
        }
    }

    private void open() {
        var begun = new RetainedRead(dispatcher, outlet.memory(), subscription.busId, subscription.pattern);
        read = begun;
        then(begun, begun.opened(), cut -> {
            CompletableFuture<Cursor> first = starting;
            starting = null;
            isToldOfGap = false;
            if (first != null) {
                first.complete(cut);
            } else {
                outlet.gap(subscription.label, cut);
            }
            nextPage(begun, cut);
        });
    }

    private void nextPage(RetainedRead current, Cursor cut) {
        if (!current.equals(read)) {
            return;
        }
        if (current.hasMore()) {
            then(current, current.next(RetainedRead.PAGE_BYTES), page -> send(current, cut, page, 1));
            return;
        }
        giveUpRead();
        isRunning = false;
        if (isOnce) {
            subscription.getsRetainedFrom(null);
        }
        outlet.retainedEnd(subscription.label, cut);
        subscription.subscriber.resume(subscription, requireNonNullElse(resumesAt, cut));
        outlet.flush();
    }

    private void send(RetainedRead current, Cursor cut, NumberedBatch page, int from) {
        if (!current.equals(read)) {
            return;
        }
        int index = from;
        while (index <= page.size()
                && !outlet.isFull()
                && subscription.sinkIn(outlet).offer(page.outgoing(index))) {
            dispatcher.countDelivery();
            index++;
        }
        if (index > page.size()) {
            nextPage(current, cut);
            outlet.flush();
            return;
        }
        int rest = index;
        Duration pause = rest == from ? WAIT_FOR_ROOM : Duration.ZERO;
        outlet.flush();
        outlet.whenDrained(() -> dispatcher.history().after(pause, () -> send(current, cut, page, rest)));
    }

    /** Goes on after a step, unless its read has been given up meanwhile. */
    private <T> void then(RetainedRead current, CompletableFuture<T> step, Consumer<T> next) {
        step.whenComplete((value, failure) -> {
            if (!current.equals(read)) {
                return;
            }
            if (failure == null) {
                next.accept(value);
            } else if (starting != null) {
                CompletableFuture<Cursor> first = starting;
                starting = null;
                subscription.subscriber.unsubscribe(subscription.label);
                first.completeExceptionally(failure);
            } else {
                tellOfGap();
                startOverAfter(RETRY);
            }
        });
    }
}
