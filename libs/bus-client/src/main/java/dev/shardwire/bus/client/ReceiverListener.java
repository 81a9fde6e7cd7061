package dev.shardwire.bus.client;

import dev.shardwire.wire.Refusal;
import org.slf4j.LoggerFactory;

/** Hears what becomes of a subscription, a responder or a worker. These are called in order with the client's listeners. */
public interface ReceiverListener {
    /**
     * Messages or jobs may have been missed at this point. Later ones follow as usual. A subscriber to retained values
     * must forget those that it has, as all that are left come again.
     */
    default void onGap() {
        LoggerFactory.getLogger(BusListener.class).warn("A subscription may have missed messages");
    }

    /**
     * The bus's partition is away, so the receiver waits, as does {@link Receiver#ready}. It goes on by itself, and a
     * subscription with what was published meanwhile or with a gap.
     */
    default void onPartitionAway() {}

    /** The router ended what it had accepted, such as with {@code bus-gone}. Nothing follows. */
    default void onEnded(Refusal why) {
        LoggerFactory.getLogger(BusListener.class).warn("A subscription has ended: {}", why.getMessage());
    }
}
