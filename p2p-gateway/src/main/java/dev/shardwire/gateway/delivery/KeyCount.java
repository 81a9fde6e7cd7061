package dev.shardwire.gateway.delivery;

/** Counts new keys, each of which takes room in Redis. It starts again once its first key has expired. */
final class KeyCount {
    private int count;
    private long firstAtNanos;

    int at(long nowNanos) {
        return nowNanos - firstAtNanos < Dispatcher.KEY_MEMORY.toNanos() ? count : 0;
    }

    void add(long nowNanos) {
        count = at(nowNanos) + 1;
        if (count == 1) {
            firstAtNanos = nowNanos;
        }
    }
}
