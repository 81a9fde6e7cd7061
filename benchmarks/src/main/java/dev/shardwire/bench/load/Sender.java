package dev.shardwire.bench.load;

/** Sends the messages numbered from {@code first}, together if the protocol has a way. */
@FunctionalInterface
public interface Sender {
    void send(long first, int count);
}
