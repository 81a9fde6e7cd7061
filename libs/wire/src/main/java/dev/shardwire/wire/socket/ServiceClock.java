package dev.shardwire.wire.socket;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The earliest and the latest that the clock of the replica at the other end of one socket may read. A frame may have lain
 * in a buffer for any time, so only its deadline on that clock tells whether it has expired. Any thread may read it.
 */
public final class ServiceClock {
    /** The two clocks are taken to drift apart by up to one part in this many. */
    private static final int DRIFT = 1_000;

    /** Each of three readings is cut to whole milliseconds. */
    private static final int ROUNDING_MILLIS = 2;

    private final LongSupplier nanoClock;
    private final LongSupplier wallClock;
    private final CompletableFuture<Boolean> firstAnswer = new CompletableFuture<>();
    private volatile @Nullable Reading reading;
    private volatile @Nullable Floor floor;
    private volatile boolean stopped;

    /** A moment on this machine. Its wall clock counts too, since the other stands still while the machine sleeps. */
    record Moment(long nanos, long wallMillis) {
        long millisSince(Moment earlier) {
            return Math.max(NANOSECONDS.toMillis(nanos - earlier.nanos), wallMillis - earlier.wallMillis);
        }
    }

    private record Reading(long serviceMillis, Moment asked) {
        long latestAt(Moment now) {
            long elapsed = now.millisSince(asked);
            return serviceMillis + elapsed + elapsed / DRIFT + ROUNDING_MILLIS;
        }
    }

    private record Floor(long serviceMillis, Moment answered) {
        long earliestAt(Moment now) {
            long elapsed = now.millisSince(answered);
            return serviceMillis + elapsed - elapsed / DRIFT - ROUNDING_MILLIS;
        }
    }

    ServiceClock(LongSupplier nanoClock, LongSupplier wallClock) {
        this.nanoClock = nanoClock;
        this.wallClock = wallClock;
    }

    /** How long is certainly left: 0 if the deadline may have passed, or if the socket has closed. */
    public long millisUntil(long deadlineMs) {
        Reading known = reading;
        return known == null || stopped ? 0 : Math.max(0, deadlineMs - known.latestAt(now()));
    }

    /** A deadline that will have passed on the service's clock once this time has. Only if it {@link #isKnown}. */
    public long deadlineIn(long millis) {
        return requireNonNull(floor).earliestAt(now()) + millis;
    }

    public boolean isKnown() {
        return floor != null;
    }

    /** Runs the action on the socket's event loop. */
    public void whenKnownOrStopped(Runnable action) {
        firstAnswer.thenRun(action);
    }

    /** Whether its socket has closed. */
    public boolean isStopped() {
        return stopped;
    }

    Moment now() {
        return new Moment(nanoClock.getAsLong(), wallClock.getAsLong());
    }

    /** A ping that was held up gives looser bounds, so each earlier one stays unless this answer disproves it. */
    void onAnswer(Moment asked, long serviceMillis) {
        Reading known = reading;
        Reading fresh = new Reading(serviceMillis, asked);
        Moment now = now();
        if (known == null || fresh.latestAt(now) <= known.latestAt(now) || serviceMillis > known.latestAt(now)) {
            reading = fresh;
        }
        Floor knownFloor = floor;
        if (knownFloor == null
                || serviceMillis >= knownFloor.earliestAt(now)
                || fresh.latestAt(now) < knownFloor.earliestAt(now)) {
            floor = new Floor(serviceMillis, now);
        }
        firstAnswer.complete(true);
    }

    void stop() {
        stopped = true;
        firstAnswer.complete(false);
    }
}
