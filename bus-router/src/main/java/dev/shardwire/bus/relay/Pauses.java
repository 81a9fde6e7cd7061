package dev.shardwire.bus.relay;

/** Notices that this router has stood still, since what it reads right afterwards may have been sent at any time since. */
final class Pauses {
    private static final long SHORTEST_MILLIS = 1_000;

    /** How long the router is taken to need for what its sockets have buffered. */
    private static final long CATCH_UP_MILLIS = 1_000;

    private long runningAtMs = Long.MAX_VALUE;
    private long pausedAtMs;
    private long caughtUpAtMs = Long.MIN_VALUE;

    /** Call it several times a second. */
    void running(long nowMs) {
        if (nowMs - runningAtMs > SHORTEST_MILLIS) {
            if (runningAtMs >= caughtUpAtMs) {
                pausedAtMs = runningAtMs;
            }
            caughtUpAtMs = nowMs + CATCH_UP_MILLIS;
        }
        runningAtMs = nowMs;
    }

    /** For how long a pause may have held up a frame that is read now. */
    long heldUpMillis(long nowMs) {
        running(nowMs);
        return nowMs < caughtUpAtMs ? nowMs - pausedAtMs : 0;
    }
}
