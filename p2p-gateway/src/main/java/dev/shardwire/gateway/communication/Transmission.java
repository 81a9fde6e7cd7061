package dev.shardwire.gateway.communication;

/** All that layer 0 knows of a message: a run of opaque packets. */
public interface Transmission {
    int packetCount();

    int packetBytes(int index);

    int totalBytes();
}
