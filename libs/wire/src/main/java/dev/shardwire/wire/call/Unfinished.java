package dev.shardwire.wire.call;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Counts the work that a closing client waits for. On the client's event loop. */
public final class Unfinished {
    private int count;
    private @Nullable CompletableFuture<Void> none;

    public void begin() {
        count++;
    }

    public void end() {
        CompletableFuture<Void> awaited = none;
        if (--count == 0 && awaited != null) {
            none = null;
            awaited.complete(null);
        }
    }

    public CompletableFuture<Void> whenNone() {
        if (count == 0) {
            return CompletableFuture.completedFuture(null);
        }
        if (none == null) {
            none = new CompletableFuture<>();
        }
        return none.copy();
    }
}
