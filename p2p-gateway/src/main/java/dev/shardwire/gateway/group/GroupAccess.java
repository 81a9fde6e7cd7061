package dev.shardwire.gateway.group;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.shardwire.gateway.access.PeerAccess;
import dev.shardwire.gateway.delivery.Envelope;
import dev.shardwire.gateway.delivery.Rights;
import dev.shardwire.gateway.redis.Role;
import dev.shardwire.server.web.access.Caller;
import dev.shardwire.wire.BusPath;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Decides whether a peer may send to a group or call its servers: by its role there or, if it has none, by its claim. */
@Component
public record GroupAccess(PeerAccess access, Groups groups) {
    public enum Use {
        SEND,
        CALL
    }

    /**
     * Completes with the sender's rights in the group, at once unless the router must be asked which bus that is.
     *
     * @param roles the sender's, by the buses' ids
     * @param knownIds gives the id of the bus at a path, if it knows
     */
    public CompletableFuture<Rights> allow(
            Caller caller,
            Envelope envelope,
            Use use,
            Map<String, Role> roles,
            Function<BusPath, @Nullable String> knownIds) {
        Rights rights = envelope.rights();
        if (!envelope.isForGroup()) {
            return completedFuture(rights);
        }
        BusPath bus = new BusPath(envelope.target());
        boolean isInClaim = access.covers(caller, bus);
        boolean mayBeMuted = use == Use.SEND && roles.containsValue(Role.LISTENER);
        if (isInClaim && !mayBeMuted) {
            return completedFuture(rights);
        }
        if (roles.isEmpty()) {
            return CompletableFuture.failedFuture(PeerAccess.outsideClaim(caller, "target", bus));
        }

        String knownId = knownIds.apply(bus);
        return (knownId != null ? completedFuture(knownId) : groups.idOf("target", bus))
                // Whether a bus exists is no business of one who may not name it.
                .exceptionallyCompose(failure -> !isInClaim && Futures.hasCode(failure, "not-found")
                        ? completedFuture("")
                        : CompletableFuture.failedFuture(failure))
                .thenApply(busId -> {
                    Role role = roles.get(busId);
                    if (role == Role.LISTENER && use == Use.SEND) {
                        throw Refusal.forbidden("This peer is a listener in " + Refusal.quote(bus.text())
                                + ", and may not send to it.");
                    }
                    if (role == null && !isInClaim) {
                        throw PeerAccess.outsideClaim(caller, "target", bus);
                    }
                    return isInClaim ? rights : rights.inGroup(busId);
                });
    }
}
