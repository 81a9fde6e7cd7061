package dev.shardwire.gateway.communication;

/** Where layer 0 puts a message's packets. */
public enum Interface {
    /** Through the throttle to the target. */
    NETWORK,
    /** Straight back to the sender. */
    RELAY,
    /** Nowhere: they are logged and returned. */
    PRINT
}
