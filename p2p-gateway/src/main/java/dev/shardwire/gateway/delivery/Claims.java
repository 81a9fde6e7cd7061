package dev.shardwire.gateway.delivery;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Where all gateways agree on which keys and sequence numbers have been written to a socket. */
public interface Claims {
    /** Takes the keys and numbers of messages of one stream, in their order. Completes on the gateway's thread. */
    CompletableFuture<Claim> claim(List<PeerMessage> messages);

    interface Claim {
        /** The outcome of the message at this index if it must not be written, as for a repeat; otherwise null. */
        @Nullable
        Outcome verdict(int index);

        /** Records each message's outcome. It takes effect before any later claim, and never fails. */
        CompletableFuture<?> settle(List<Outcome> outcomes);
    }
}
