package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.communication.Rate;
import java.util.HashMap;
import java.util.Map;

/**
 * Bounds how fast one sender gives this gateway work. The throttle does not: printed, relayed, refused and cancelled
 * messages are serialized too, and cost none of its budget.
 */
public final class Intake {
    /** Enough that a sender which keeps to its throttle is not slowed, although JSON can be the longer form. */
    private static final int TIMES_THE_THROTTLE = 4;

    private static final long MIN_BYTES_PER_SECOND = 4 << 20;

    /** When each sender's work so far is paid for. */
    private final Map<String, Long> paidAtNanos = new HashMap<>();

    private final double nanosPerByte;
    private final long burstNanos;

    /** Without a throttle there is no bound. With one, a sender may fill its burst and its queue at once. */
    public Intake(Rate throttle, long maxQueuedBytes) {
        double rate = Math.max(MIN_BYTES_PER_SECOND, (double) TIMES_THE_THROTTLE * throttle.bytesPerSecond());
        nanosPerByte = throttle.isUnlimited() ? 0 : 1e9 / rate;
        burstNanos = (long) ((throttle.burstBytes() + 2.0 * maxQueuedBytes) * nanosPerByte);
    }

    /** Counts one message, and returns {@link #pauseNanos}. */
    public long take(String sender, int bytes, long nowNanos) {
        if (nanosPerByte == 0) {
            return 0;
        }
        long cost = (long) ((bytes + Parcel.OVERHEAD_BYTES) * nanosPerByte);
        paidAtNanos.put(sender, nowNanos + owedNanos(sender, nowNanos) + cost);
        return pauseNanos(sender, nowNanos);
    }

    /** How long the sender must wait before its next message. */
    public long pauseNanos(String sender, long nowNanos) {
        return Math.max(0, owedNanos(sender, nowNanos) - burstNanos);
    }

    public void forgetIdleSenders(long nowNanos) {
        paidAtNanos.values().removeIf(paidAt -> paidAt - nowNanos <= 0);
    }

    private long owedNanos(String sender, long nowNanos) {
        return Math.max(0, paidAtNanos.getOrDefault(sender, nowNanos) - nowNanos);
    }
}
