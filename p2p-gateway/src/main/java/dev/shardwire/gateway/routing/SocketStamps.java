package dev.shardwire.gateway.routing;

import dev.shardwire.gateway.delivery.Stamp;
import dev.shardwire.gateway.delivery.StampClock;
import java.util.OptionalLong;

/**
 * Stamps one socket's sends, whichever gateway they then leave from. A request can be read long after it was written,
 * when its client has given the socket up and sent later messages through another gateway. It must then not be taken
 * for newer than those.
 */
public final class SocketStamps {
    /** Enough to read what arrived during a pause, up to the socket's close if there is one. */
    public static final long CHECK_MICROS = 250_000;

    private final StampClock clock;

    /** No request that is still to be handled was written before this. */
    private long previousMicros;

    private long checkBeganMicros;
    private boolean abandoned;

    public SocketStamps(StampClock clock) {
        this.clock = clock;
        previousMicros = clock.next();
    }

    /** Whether this gateway has just stood still. The send then waits {@link #CHECK_MICROS} for {@link #endCheck}. */
    public boolean needsCheck() {
        OptionalLong pausedAt = clock.recentPauseMicros();
        if (abandoned || pausedAt.isEmpty() || previousMicros > pausedAt.getAsLong() + Stamp.CLOCK_ERROR_MICROS) {
            return false;
        }
        previousMicros = Math.max(previousMicros, pausedAt.getAsLong());
        checkBeganMicros = clock.nowMicros();
        return true;
    }

    /** False if this gateway stood still again before it could read to the close. The send then waits once more. */
    public boolean endCheck(boolean socketIsOpen) {
        abandoned |= !socketIsOpen;
        boolean pausedAgain = clock.recentPauseMicros().orElse(Long.MIN_VALUE) >= checkBeganMicros;
        checkBeganMicros = clock.nowMicros();
        return abandoned || !pausedAgain;
    }

    /** Call it for each send, in order and right after its check, so that no pause can come between the two. */
    public long next() {
        previousMicros = abandoned ? previousMicros + 1 : clock.nextAsLastRead();
        return previousMicros;
    }

    public void onSuperseded() {
        abandoned = true;
    }
}
