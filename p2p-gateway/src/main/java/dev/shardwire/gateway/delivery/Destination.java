package dev.shardwire.gateway.delivery;

import java.util.function.Consumer;

/** A socket here, another gateway, the inboxes or the groups. It keeps the order of one stream's messages. */
public interface Destination {
    /** Calls {@code outcome} exactly once, now or later, on the gateway's thread; or throws, having done nothing. */
    void deliver(PeerMessage message, Consumer<Outcome> outcome);

    /** A message is encoded only on delivery, and one that cannot be must not hold up the others. */
    default void deliverOrFail(PeerMessage message, Consumer<Outcome> outcome) {
        try {
            deliver(message, outcome);
        } catch (RuntimeException e) {
            outcome.accept(Outcome.failed(e));
        }
    }
}
