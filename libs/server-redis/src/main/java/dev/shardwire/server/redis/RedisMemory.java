package dev.shardwire.server.redis;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How full Redis is, as the heartbeats and refused writes tell. Any thread may ask; the state loop tells. */
final class RedisMemory {
    private static final Logger log = LoggerFactory.getLogger(Store.class);

    /** A write's own bytes count against the limit, so a Redis that refuses writes may rest just under it. */
    private static final double FULL_FROM = 0.99;

    /** A Redis at its limit takes one write and refuses the next, and that should be one outage. */
    private static final int CALM_HEARTBEATS = 4;

    private final String address;
    private volatile boolean full;
    private int calmHeartbeats;

    RedisMemory(String address) {
        this.address = address;
    }

    boolean isFull() {
        return full;
    }

    /** @param limitBytes 0 if Redis has no limit */
    void measured(long usedBytes, long limitBytes) {
        if (limitBytes > 0 && usedBytes >= FULL_FROM * limitBytes) {
            foundFull();
        } else if (full && ++calmHeartbeats >= CALM_HEARTBEATS) {
            full = false;
            log.info("Redis at {} has room again", address);
        }
    }

    void foundFull() {
        if (!full) {
            log.warn("Redis at {} is full; refusing writes until it has room. Raise its maxmemory", address);
        }
        full = true;
        calmHeartbeats = 0;
    }
}
