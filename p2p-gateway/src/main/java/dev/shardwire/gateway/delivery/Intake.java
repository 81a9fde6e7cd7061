package dev.shardwire.gateway.delivery;

import dev.shardwire.gateway.communication.Rate;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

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

    private final LongSupplier nanoClock;
    private final double nanosPerByte;
    private final long burstNanos;

    /** Without a throttle there is no bound. With one, a sender may fill its burst and its queue at once. */
    public Intake(Rate throttle, long maxQueuedBytes, LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        double rate = Math.max(MIN_BYTES_PER_SECOND, (double) TIMES_THE_THROTTLE * throttle.bytesPerSecond());
        nanosPerByte = throttle.isUnlimited() ? 0 : 1e9 / rate;
        burstNanos = (long) ((throttle.burstBytes() + 2.0 * maxQueuedBytes) * nanosPerByte);
    }

    /** Counts one message, and returns how many nanoseconds its sender must wait before the next. */
    public long take(String sender, int bytes) {
        if (nanosPerByte == 0) {
            return 0;
        }
        long now = nanoClock.getAsLong();
        long owed = owedNanos(sender, now) + (long) ((bytes + PeerMessage.OVERHEAD_BYTES) * nanosPerByte);
        paidAtNanos.put(sender, now + owed);
        return Math.max(0, owed - burstNanos);
    }

    /** For a POST, which cannot be slowed. Refuses with {@code queue-full} if its sender should still be waiting. */
    public void takeOrRefuse(String sender, int bytes) {
        if (owedNanos(sender, nanoClock.getAsLong()) > burstNanos) {
            throw Outcome.queueFull("This sender has posted far more than its throttle passes.")
                    .refusal();
        }
        take(sender, bytes);
    }

    public void forgetIdle() {
        long now = nanoClock.getAsLong();
        paidAtNanos.values().removeIf(paidAt -> paidAt - now <= 0);
    }

    private long owedNanos(String sender, long nowNanos) {
        return Math.max(0, paidAtNanos.getOrDefault(sender, nowNanos) - nowNanos);
    }
}
