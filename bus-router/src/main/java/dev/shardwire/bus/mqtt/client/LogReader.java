package dev.shardwire.bus.mqtt.client;

import static java.util.Objects.requireNonNull;

import dev.shardwire.bus.delivery.Identity;
import dev.shardwire.bus.delivery.OutgoingMessage;
import dev.shardwire.bus.delivery.Outlet;
import dev.shardwire.bus.delivery.ReaderMemory;
import dev.shardwire.bus.delivery.Start;
import dev.shardwire.bus.delivery.Subscriber;
import dev.shardwire.bus.delivery.TransientMessage;
import dev.shardwire.bus.log.Cursor;
import dev.shardwire.bus.mqtt.packet.MqttRefusal;
import dev.shardwire.bus.mqtt.packet.Outgoing;
import dev.shardwire.bus.mqtt.packet.Packets;
import dev.shardwire.bus.mqtt.packet.Reason;
import dev.shardwire.bus.mqtt.session.StoredSession;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Gives a client's subscriptions their retained values, transient messages, and those from the log. A persistent session
 * takes from the log only what its queue does not keep.
 */
final class LogReader implements Outlet {
    private final Context context;
    private final InFlight inFlight;
    private final Subscriber subscriber;
    private final Map<String, Subscription> byLabel = new HashMap<>(2);
    private final List<Runnable> afterValues = new ArrayList<>(0);
    private long lastLabel;
    private int replays;

    LogReader(Context context, InFlight inFlight) {
        this.context = context;
        this.inFlight = inFlight;
        subscriber = new Subscriber(context.replica().dispatcher(), this, context.grant());
    }

    void add(Subscription subscription) {
        for (String pattern : subscription.patterns) {
            String label = Long.toString(++lastLabel);
            subscriber.subscribe(
                    label, pattern, context.bus(), Start.now(context.replica().state()));
            subscription.labels.add(label);
            byLabel.put(label, subscription);
        }
    }

    /**
     * Completes with the position that the values are as of, before any is sent.
     *
     * @param isNew if not, it misses no message meanwhile
     */
    CompletableFuture<Long> sendRetained(Subscription subscription, boolean isNew) {
        return Futures.all(subscription.labels.stream()
                        .filter(subscription.replaying::add)
                        .map(label -> {
                            replays++;
                            return subscriber.sendRetainedOnce(label, isNew);
                        }))
                .thenApply(
                        cuts -> cuts.stream().mapToLong(Cursor::position).min().orElse(0));
    }

    void remove(Subscription subscription) {
        for (String label : subscription.labels) {
            subscriber.unsubscribe(label);
            endReplay(subscription, label);
            byLabel.remove(label);
        }
    }

    /** Tells Redis once a subscription's values have all been acknowledged. */
    void settleIfDue(Subscription subscription) {
        if (subscription.isOwedRetained
                && !subscription.awaitsBacklog
                && subscription.replaying.isEmpty()
                && subscription.unacknowledgedValues == 0) {
            subscription.isOwedRetained = false;
            context.after(context.session().settle(subscription.filter), () -> {});
        }
    }

    /** While it is, nothing newer may be sent from elsewhere. */
    boolean isSendingRetained() {
        return replays > 0;
    }

    void afterRetained(Runnable next) {
        if (isSendingRetained()) {
            afterValues.add(next);
        } else {
            next.run();
        }
    }

    void close() {
        subscriber.close();
    }

    @Override
    public Sink open(String label, BusPath bus) {
        return new Sink() {
            private final Subscription subscription = requireNonNull(byLabel.get(label));

            @Override
            public boolean offer(OutgoingMessage message) {
                return deliver(subscription, message.encodedBy(context.shared().encoder()));
            }

            @Override
            public boolean offer(TransientMessage message, long skipped) {
                return deliver(subscription, message.encodedBy(context.shared().encoder()));
            }
        };
    }

    @Override
    public ReaderMemory memory() {
        return context.output().memory();
    }

    @Override
    public Identity identity() {
        return context.identity();
    }

    @Override
    public boolean isFull() {
        return context.output().isFull();
    }

    @Override
    public long transientBytes() {
        return context.output().transientBytes();
    }

    @Override
    public boolean holdsTransientsBack() {
        return isSendingRetained();
    }

    @Override
    public void whenReadyForTransients(Runnable resume) {
        context.output().whenWritten(() -> afterRetained(resume));
    }

    /** A persistent session has missed only QoS 0, unless the epoch has changed, which its store tells it. */
    @Override
    public void gap(String label, Cursor cursor) {
        if (!context.isPersistent()) {
            endSoon(StoredSession.missed());
        }
    }

    @Override
    public boolean cursor(String label, Cursor cursor) {
        return true;
    }

    @Override
    public void retainedEnd(String label, Cursor cursor) {
        Subscription subscription = requireNonNull(byLabel.get(label));
        endReplay(subscription, label);
        settleIfDue(subscription);
    }

    @Override
    public void ended(String label, Refusal why) {
        endSoon(why);
    }

    /** The output flushes by itself. */
    @Override
    public void flush() {}

    @Override
    public void whenDrained(Runnable resume) {
        inFlight.whenReady(resume);
    }

    @Override
    public void overtaken() {
        endSoon(new MqttRefusal(Reason.QUOTA_EXCEEDED, "The client has fallen further behind than the log goes back."));
    }

    private boolean deliver(Subscription subscription, Outgoing message) {
        Packets.Delivery delivery = subscription.deliveryOf(message);
        boolean isQueued = context.isPersistent()
                && subscription.options().qos() > 0
                && message.fields().isKeptBySessions()
                && !message.isRetainedValue();
        if (isQueued || !subscription.wants(message, context)) {
            return true;
        } else if (!context.isPersistent() || delivery.qos() == 0) {
            return inFlight.send(message, delivery, InFlight.Receipt.NONE);
        }
        boolean isSent = inFlight.send(message, delivery, new InFlight.Receipt(true, () -> {
            subscription.unacknowledgedValues--;
            settleIfDue(subscription);
            return "";
        }));
        subscription.unacknowledgedValues += isSent ? 1 : 0;
        return isSent;
    }

    private void endReplay(Subscription subscription, String label) {
        if (subscription.replaying.remove(label) && --replays == 0) {
            List<Runnable> waiting = List.copyOf(afterValues);
            afterValues.clear();
            waiting.forEach(next -> context.shared().loop().execute(() -> afterRetained(next)));
        }
    }

    /** The dispatcher is in the middle of its subscribers, but no later message may be taken for the next one. */
    private void endSoon(Throwable why) {
        context.output().close();
        context.shared().loop().execute(() -> context.end().accept(why));
    }
}
