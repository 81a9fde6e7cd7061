package dev.shardwire.bus.delivery;

import dev.shardwire.wire.memory.Pool;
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

    TransientQueue queueFor(Outlet outlet) {
        return new TransientQueue(outlet, waiting, dispatcher::countDelivery, losses);
    }
}
