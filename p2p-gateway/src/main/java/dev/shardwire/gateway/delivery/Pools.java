package dev.shardwire.gateway.delivery;

import dev.shardwire.wire.memory.Lease;
import dev.shardwire.wire.memory.Pool;
import java.util.function.Consumer;

/**
 * The gateway's part of the memory budget. A message is under one lease or another from its acceptance to its outcome.
 *
 * @param queued waiting in a throttle, owned by the sender
 * @param routing waiting to learn where the target is, owned by the sender
 * @param forwarding waiting for Redis, the router or another gateway, owned by the target
 * @param unwritten waiting for a socket or feed here, owned by its peer
 * @param bags a packet socket's unfinished messages
 */
public record Pools(Pool queued, Pool routing, Pool forwarding, Pool unwritten, Pool bags) {
    /** The place is another server, for which each message is encoded once more. */
    public Destination forwardingTo(Destination server) {
        return new Leased(forwarding, 2, "Too much is on its way to this target.", server);
    }

    public Destination writingTo(Destination socket) {
        return new Leased(unwritten, 1, Outcome.SOCKET_BEHIND, socket);
    }

    /** A record, so that it is equal whenever the place is the same. */
    private record Leased(Pool pool, int copies, String whyFull, Destination place) implements Destination {
        @Override
        public void deliver(PeerMessage message, Consumer<Outcome> outcome) {
            Lease lease = pool.tryLease(message.envelope().target(), (long) copies * message.weightBytes());
            if (lease == null) {
                outcome.accept(Outcome.queueFull(whyFull));
                return;
            }
            place.deliverOrFail(message, result -> {
                lease.release();
                outcome.accept(result);
            });
        }
    }
}
