package dev.shardwire.server.web.socket;

import java.util.concurrent.CompletableFuture;

/** A client's connection in any protocol, as {@link Sockets} counts and stops it. Any thread may call it. */
public interface OpenSocket {
    /** Takes no more requests, lets those it took be answered, and closes. Completes when that is done. */
    CompletableFuture<Void> drain();

    /** Closes without waiting for anything. */
    CompletableFuture<Void> cut();

    /** Completes when the connection is gone. */
    CompletableFuture<Void> closed();

    String remoteAddress();
}
