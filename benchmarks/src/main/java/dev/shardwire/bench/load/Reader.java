package dev.shardwire.bench.load;

/** Borrows received bytes, and throws if they are not what was due. */
@FunctionalInterface
public interface Reader {
    void read(byte[] bytes, int from, int to);
}
