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
    private final Rate standard;
    private final long maxQueuedBytes;

    /** Without a throttle there is no bound. With one, a sender may fill its burst and its queue at once. */
    public Intake(Rate standard, long maxQueuedBytes, LongSupplier nanoClock) {
        this.standard = standard;
        this.maxQueuedBytes = maxQueuedBytes;
        this.nanoClock = nanoClock;
    }

    /** Counts one message, and returns how many nanoseconds its sender must wait before the next. */
    public long take(String sender, Rights rights, long bytes) {
        Rate throttle = rights.rateOr(standard);
        if (throttle.isUnlimited()) {
            return 0;
        }
        long now = nanoClock.getAsLong();
        long owed = owedNanos(sender, now) + nanosFor(bytes + PeerMessage.OVERHEAD_BYTES, throttle);
        paidAtNanos.put(sender, now + owed);
        return Math.max(0, owed - burstNanos(throttle));
    }

    /** For a POST, which cannot be slowed. Refuses with {@code queue-full} if its sender should still be waiting. */
    public void takeOrRefuse(String sender, Rights rights, int bytes) {
        if (isOverdrawn(sender, rights)) {
            throw Outcome.queueFull("This sender has posted far more than its throttle passes.")
                    .refusal();
        }
        take(sender, rights, bytes);
    }

    public boolean isOverdrawn(String sender, Rights rights) {
        Rate throttle = rights.rateOr(standard);
        return !throttle.isUnlimited() && owedNanos(sender, nanoClock.getAsLong()) > burstNanos(throttle);
    }

    public void forgetIdle() {
        long now = nanoClock.getAsLong();
        paidAtNanos.values().removeIf(paidAt -> paidAt - now <= 0);
    }

    private long owedNanos(String sender, long nowNanos) {
        return Math.max(0, paidAtNanos.getOrDefault(sender, nowNanos) - nowNanos);
    }

    private long burstNanos(Rate throttle) {
        return nanosFor(throttle.burstBytes() + 2 * maxQueuedBytes, throttle);
    }

    private static long nanosFor(long bytes, Rate throttle) {
        return (long) (bytes * 1e9 / Math.max(MIN_BYTES_PER_SECOND, TIMES_THE_THROTTLE * throttle.bytesPerSecond()));
    }
}
