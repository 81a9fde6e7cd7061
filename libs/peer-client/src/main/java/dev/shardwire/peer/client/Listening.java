package dev.shardwire.peer.client;

import dev.shardwire.wire.Futures;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.callback.Callbacks;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One handler of messages or calls under one prefix. It holds across reconnects until it is closed. */
public final class Listening implements AutoCloseable {
    /** Touched only on the client's loop. */
    CompletableFuture<Void> accepted = new CompletableFuture<>();

    private final Callbacks callbacks;
    private final Consumer<Listening> onClosed;
    private volatile boolean closed;

    Listening(Callbacks callbacks, Consumer<Listening> onClosed) {
        this.callbacks = callbacks;
        this.onClosed = onClosed;
    }

    /** Completes once the gateway knows of the prefix, and fails if that or the client is refused. */
    public CompletableFuture<Void> ready() {
        return callbacks.call(ready -> Futures.relay(accepted, ready));
    }

    /** The handler is not started again. */
    @Override
    public void close() {
        closed = true;
        onClosed.accept(this);
    }

    /** The handler stays, since the client may yet be let in. */
    void failWaiting(Refusal why) {
        CompletableFuture<Void> waiting = accepted;
        if (!waiting.isDone()) {
            accepted = new CompletableFuture<>();
            waiting.completeExceptionally(why);
        }
    }

    boolean isClosed() {
        return closed;
    }
}
