package dev.shardwire.gateway.delivery;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Where targets are. The destinations of one place are equal. */
public interface Directory {
    /** From memory, which may lag. */
    @Nullable
    Destination find(String target);

    /** From the source. Completes on the gateway's thread, and fails if the source cannot be asked. */
    CompletableFuture<Optional<Destination>> lookUp(String target);

    /** Like {@link #lookUp} for a target that {@link #find} does not know, but may trust memory as far as it goes. */
    default CompletableFuture<Optional<Destination>> findOut(String target) {
        return lookUp(target);
    }

    /** Takes the messages of a target that is offline. A repeat of a delivered message is still a success there. */
    Destination nowhere();
}
