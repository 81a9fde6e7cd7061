package dev.shardwire.server.redis;

/** How full Redis is, as the heartbeats and refused writes tell. Any thread may ask; the state loop tells. */
final class RedisMemory {
    /** A write's own bytes count against the limit, so a Redis that refuses writes may rest just under it. */
    private static final double FULL_FROM = 0.99;

    /** A Redis at its limit takes one write and refuses the next, and that should be one outage. */
    private static final int CALM_HEARTBEATS = 4;

    private final Runnable onFull;
    private final Runnable onRoom;
    private volatile boolean full;
    private int calmHeartbeats;

    RedisMemory(Runnable onFull, Runnable onRoom) {
        this.onFull = onFull;
        this.onRoom = onRoom;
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
            onRoom.run();
        }
    }

    void foundFull() {
        if (!full) {
            onFull.run();
        }
        full = true;
        calmHeartbeats = 0;
    }
}
