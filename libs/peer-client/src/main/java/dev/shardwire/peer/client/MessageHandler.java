package dev.shardwire.peer.client;

/** A client calls its message handlers and its listener in order, one at a time. One may block. */
public interface MessageHandler {
    /** @throws Exception is logged, and the message counts as handled */
    void handle(PeerMessage message) throws Exception;
}
