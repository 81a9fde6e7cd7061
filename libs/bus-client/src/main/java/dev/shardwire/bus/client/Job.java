package dev.shardwire.bus.client;

import dev.shardwire.wire.json.RawJson;
import java.util.concurrent.CompletableFuture;

/** One attempt at a message of a work queue. A job runs at least once, so make its effect safe to repeat. */
public interface Job {
    /** Its id is the same in every attempt. */
    Message message();

    default RawJson data() {
        return message().data();
    }

    /** From 1. */
    int attempt();

    /**
     * Whether another worker may have the job by now. It reads the router's clock, so it is right even just after this
     * process was frozen. Ask it before a step that two must not take.
     */
    boolean isLost();

    /** Completes if the job is lost, which may also turn out just after its handler has finished. */
    CompletableFuture<Void> lost();
}
