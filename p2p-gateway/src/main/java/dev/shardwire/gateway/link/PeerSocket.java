package dev.shardwire.gateway.link;

import dev.shardwire.gateway.delivery.Outgoing;
import dev.shardwire.gateway.structure.Structure;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.RawJson;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A connected peer, on this gateway or another. If it is no longer there, a future fails as {@link #notHere}. */
public interface PeerSocket {
    /**
     * Completes with the reply's data, or fails with a refusal.
     *
     * @param deadlineMs on this gateway's service clock
     */
    CompletableFuture<RawJson> call(String sender, Structure structure, long deadlineMs);

    CompletableFuture<?> passTransient(Outgoing message);

    CompletableFuture<?> kick(String reason);

    /**
     * Completes once its ban and roles are in effect as Redis has them.
     *
     * @param leftBusId a group that it must leave even if it has joined by its claim
     */
    CompletableFuture<?> refresh(@Nullable String leftBusId);

    CompletableFuture<Boolean> ignores(String sender);

    static Refusal notHere() {
        return new Refusal(404, LinkFrames.NOT_HERE, "The target is not connected to this gateway.");
    }
}
