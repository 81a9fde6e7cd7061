package dev.shardwire.server.web.call;

/** Notices that this replica has stood still, since what it reads right afterwards may have been sent at any time since. */
public final class Pauses {
    private static final long SHORTEST_MILLIS = 1_000;

    /** How long the replica is taken to need for what its sockets have buffered. */
    private static final long CATCH_UP_MILLIS = 1_000;

    private long runningAtMs = Long.MAX_VALUE;
    private long pausedAtMs;
    private long caughtUpAtMs = Long.MIN_VALUE;

    /** Call it several times a second. */
    public void running(long nowMs) {
        if (nowMs - runningAtMs > SHORTEST_MILLIS) {
            if (runningAtMs >= caughtUpAtMs) {
                pausedAtMs = runningAtMs;
            }
            caughtUpAtMs = nowMs + CATCH_UP_MILLIS;
        }
        runningAtMs = nowMs;
    }

    /** For how long a pause may have held up a frame that is read now. */
    public long heldUpMillis(long nowMs) {
        running(nowMs);
        return nowMs < caughtUpAtMs ? nowMs - pausedAtMs : 0;
    }
}
