package dev.shardwire.wire.socket;

/**
 * Decides when to ping and when to give up on the other end. It counts ticks instead of reading a clock, so time during
 * which this process was paused is held against nobody.
 */
final class Heartbeat {
    static final int TICKS_OF_SILENCE = 10;
    private static final int TICKS_BETWEEN_PINGS = 3;
    /** The kernel reports a slow reader's progress in large steps, so one that still talks gets longer. */
    private static final int TICKS_OF_STALL = 3 * TICKS_OF_SILENCE;

    enum Verdict {
        WAIT,
        PING,
        SILENT,
        STALLED
    }

    private int quietTicks;
    private int stalledTicks;

    void heard() {
        quietTicks = 0;
    }

    /** The other end took bytes that were held up. That proves it alive, though our ping may be queued behind them. */
    void unblocked() {
        quietTicks = 0;
        stalledTicks = 0;
    }

    Verdict tick(boolean reading, boolean blocked) {
        stalledTicks = blocked ? stalledTicks + 1 : 0;
        if (stalledTicks > TICKS_OF_STALL) {
            return Verdict.STALLED;
        }
        if (!reading) {
            // Its pings go unanswered while we do not read, so show it that we are alive.
            return Verdict.PING;
        }
        if (++quietTicks > TICKS_OF_SILENCE) {
            return blocked ? Verdict.STALLED : Verdict.SILENT;
        }
        return quietTicks % TICKS_BETWEEN_PINGS == 0 ? Verdict.PING : Verdict.WAIT;
    }
}
