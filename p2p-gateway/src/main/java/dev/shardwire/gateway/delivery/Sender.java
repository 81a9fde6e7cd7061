package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.communication.Rate;
import dev.shardwire.gateway.communication.Throttle;
import dev.shardwire.gateway.message.MessageIds;

/** What one sending peer has queued. It outlives a connection, so reconnecting earns no new burst. */
final class Sender {
    final Throttle<Transfer> throttle;
    final MessageIds ids = new MessageIds();
    final KeyCount keys = new KeyCount();
    long queuedBytes;
    long weightBytes;
    long activeAtNanos;

    Sender(Rate rate, long nowNanos) {
        throttle = new Throttle<>(rate, nowNanos);
    }
}
