package dev.shardwire.bus.delivery;

import dev.shardwire.wire.memory.Pool;
import dev.shardwire.wire.memory.TransientQueue;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** Hands transient messages to this replica's subscribers in one partition. On the state loop. */
public final class TransientFanOut {
    /** Why a message did not reach a subscription, or another router. */
    public enum Loss {
        REPLACED,
        SLOW_READER,
        SLOW_ROUTER,
        REDIS_AWAY
    }

    private final Dispatcher dispatcher;
    private final Pool waiting;
    private final Consumer<Loss> losses;
    private boolean isFlushDue;

    /** @param waiting for the messages that wait for slow readers */
    public TransientFanOut(Dispatcher dispatcher, Pool waiting, Consumer<Loss> losses) {
        this.dispatcher = dispatcher;
        this.waiting = waiting;
        this.losses = losses;
    }

    public void deliver(TransientMessage message) {
        List<Subscription> matching = dispatcher.index().matching(message.envelope());
        for (int i = 0; i < matching.size(); i++) {
            Subscription subscription = matching.get(i);
            subscription.subscriber.offer(subscription, message, this);
        }
        if (!isFlushDue && !matching.isEmpty()) {
            isFlushDue = true;
            // Queued, so that all that the loop has read by now leaves together.
            dispatcher.history().after(Duration.ZERO, () -> {
                isFlushDue = false;
                dispatcher.flush();
            });
        }
    }

    TransientQueue<Subscription, TransientMessage> queueFor(Outlet outlet) {
        return new TransientQueue<>(new Reader(outlet), waiting);
    }

    private final class Reader implements TransientQueue.Reader<Subscription, TransientMessage> {
        private final Outlet outlet;

        Reader(Outlet outlet) {
            this.outlet = outlet;
        }

        @Override
        public Object owner() {
            return outlet.memory().owner();
        }

        @Override
        public long unwrittenBytes() {
            return outlet.holdsTransientsBack()
                    ? Long.MAX_VALUE
                    : outlet.memory().heldBytes();
        }

        @Override
        public long transientBytes() {
            return outlet.transientBytes();
        }

        /** Nothing may come before its retained values. */
        @Override
        public boolean isMuted(Subscription subscription) {
            return subscription.isMuted() && !outlet.holdsTransientsBack();
        }

        @Override
        public boolean send(Subscription subscription, TransientMessage message, long skipped) {
            boolean isTaken = subscription.sinkIn(outlet).offer(message, skipped);
            if (isTaken) {
                dispatcher.countDelivery();
            }
            return isTaken;
        }

        @Override
        public void flush() {
            outlet.flush();
        }

        @Override
        public void whenDrained(Runnable resume) {
            outlet.whenReadyForTransients(resume);
        }

        @Override
        public void onReplaced() {
            losses.accept(Loss.REPLACED);
        }

        @Override
        public void onDropped() {
            losses.accept(Loss.SLOW_READER);
        }
    }
}
