package dev.shardwire.bus.client;

import dev.shardwire.wire.Refusal;
import org.slf4j.LoggerFactory;

/**
 * Hears of one subscription, in order. A client calls its listeners one at a time, so one that blocks holds up the
 * others, but not the client. What it throws is logged, and the next message follows.
 */
public interface BusListener {
    void onMessage(Message message);

    /** Messages may have been missed at this point. Later ones follow as usual. */
    default void onGap() {
        LoggerFactory.getLogger(BusListener.class).warn("A subscription may have missed messages");
    }

    /**
     * The bus's partition is away, so the subscription waits, as does {@link Subscription#ready}. It goes on by itself, with
     * what was published meanwhile or with a gap.
     */
    default void onPartitionAway() {}

    /** The router ended a subscription that it had accepted, such as with {@code bus-gone}. Nothing follows. */
    default void onEnded(Refusal why) {
        LoggerFactory.getLogger(BusListener.class).warn("A subscription has ended: {}", why.getMessage());
    }
}
