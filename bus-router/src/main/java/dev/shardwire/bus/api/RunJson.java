package dev.shardwire.bus.api;

/**
 * What all subscribers share of a run of small messages.
 *
 * @param tails the whole of each {@link MessageJson}
 */
record RunJson(byte[][] tails, long bytes) {
    long bytesWith(byte[] head) {
        return bytes + (long) head.length * tails.length;
    }
}
