package dev.shardwire.bus.api;

/**
 * What all subscribers share of messages that leave as a {@link Run}.
 *
 * @param fields the end of its head, from the first field that is the same for all to the closing brace
 */
record RunBytes(byte[] fields, byte[] body) {
    long bytesWith(byte[] head) {
        return (long) head.length + fields.length + body.length;
    }
}
