package dev.shardwire.server.web.socket;

import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.socket.CloseReason;

/** A service's side of one socket. Its calls come one at a time, in order, on the executor that the service chose. */
public interface SocketEndpoint {
    /**
     * Every request must be answered, at once or later; throwing a Refusal answers it. {@code ping} and {@code auth}
     * never get here.
     */
    void onRequest(Request request);

    /** A Refusal thrown here is sent as an {@code error} frame. */
    default void onBinary(byte[] frame) {
        throw Refusal.badRequest("This socket takes text frames of JSON, not binary ones.");
    }

    /** Called once, after every request that had arrived. */
    void onClose(CloseReason reason);
}
