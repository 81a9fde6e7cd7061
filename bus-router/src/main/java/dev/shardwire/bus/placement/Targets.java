package dev.shardwire.bus.placement;

import dev.shardwire.bus.commit.Publish;
import dev.shardwire.bus.redis.Replica;
import dev.shardwire.bus.relay.PendingCall;
import dev.shardwire.bus.relay.Target;
import dev.shardwire.bus.topology.Grant;
import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Finds where one sender's calls and transient messages go. It asks Redis only about a bus that this router's trees would
 * refuse. Use it on the state loop.
 */
public final class Targets {
    private final Locator locator;
    private Publish.@Nullable Address lastAddress;
    private @Nullable Target last;
    private long lastTreeVersion;

    public Targets(Locator locator) {
        this.locator = locator;
    }

    /**
     * Null if it has to be looked up.
     *
     * @param grant no narrower than in any earlier call
     */
    public @Nullable Target known(Publish.Address address, Grant grant) {
        if (last != null && address.equals(lastAddress) && last.relay().treeVersion() == lastTreeVersion) {
            return last;
        }
        Replica replica = locator.guess(address.bus());
        if (replica == null) {
            return null;
        }
        try {
            last = replica.relay().target(address, grant);
        } catch (Refusal perhapsOutOfDate) {
            return null;
        }
        lastAddress = address;
        lastTreeVersion = replica.relay().treeVersion();
        return last;
    }

    /** Goes by all that any router had acknowledged at the time of the call. */
    private CompletableFuture<Target> lookUp(Publish.Address address, Grant grant) {
        return locator.run(
                address.refs(),
                grant,
                replica -> replica.current().thenApply(state -> replica.relay().target(address, grant)));
    }

    public CompletableFuture<Target> find(Publish.Address address, Grant grant) {
        Target known = known(address, grant);
        return known != null ? CompletableFuture.completedFuture(known) : lookUp(address, grant);
    }

    /**
     * Completes once the call is under way or refused.
     *
     * @param owner whose share of the pending calls it counts against
     */
    public CompletableFuture<?> start(PendingCall call, Object owner) {
        return find(call.address(), call.grant())
                .thenAccept(target -> target.relay().call(target, call, owner))
                .whenComplete((started, failure) -> {
                    if (failure != null) {
                        call.refuse(Futures.causeOf(failure));
                    }
                });
    }
}
