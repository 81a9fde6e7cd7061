package dev.shardwire.bus.client;

/**
 * Hears of one subscription, in order. A client calls its listeners one at a time, so one that blocks holds up the
 * others, but not the client. What it throws is logged, and the next message follows.
 */
public interface BusListener extends ReceiverListener {
    void onMessage(Message message);

    /** All retained values have come, at the start or after a gap, and live messages follow. */
    default void onRetainedEnd() {}
}
