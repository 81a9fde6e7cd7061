package dev.shardwire.gateway.delivery;

import java.util.OptionalLong;
import java.util.function.LongSupplier;

/** Gives out one gateway's {@link Stamp}s, and notices when its senders may have gone on elsewhere. */
public final class StampClock {
    /** How long a message may take from its sender's gateway to the one that accepts it, without counting as late. */
    static final long TIMELY_MICROS = 1_000_000;

    /** Less than any client or gateway waits before it gives this one up. */
    private static final long PAUSE_MICROS = 2_000_000;

    /** How long it may take to read what arrived during a pause. */
    private static final long CATCH_UP_MICROS = 1_000_000;

    /** After a larger step back, stamps follow the clock. The Lua function {@code judge} knows the same bound. */
    private static final long CLOCK_STEP_MICROS = 60_000_000;

    private final LongSupplier redisMicros;
    private long readAtMicros;
    private long lastStamp;
    private long pausedAtMicros;
    private long resumedAtMicros = Long.MIN_VALUE;
    private long doubtedAtMicros;

    public StampClock(LongSupplier redisMicros) {
        this.redisMicros = redisMicros;
        readAtMicros = redisMicros.getAsLong();
    }

    /** Call it every second at least, since a longer gap is taken for a pause of this process. */
    public long nowMicros() {
        long now = redisMicros.getAsLong();
        if (now - readAtMicros > PAUSE_MICROS) {
            pausedAtMicros = readAtMicros;
            resumedAtMicros = now;
            doubtedAtMicros = now;
        }
        readAtMicros = now;
        return now;
    }

    /** The present time, and later than every stamp before. */
    public long next() {
        nowMicros();
        return nextAsLastRead();
    }

    /** As {@link #next}, for a caller that has just asked about a {@linkplain #recentPauseMicros pause}. */
    public long nextAsLastRead() {
        long now = readAtMicros;
        lastStamp = lastStamp >= now && lastStamp - now < CLOCK_STEP_MICROS ? lastStamp + 1 : now;
        return lastStamp;
    }

    /**
     * The latest stamp for a message that has just been posted. Concurrent posts through different gateways are
     * stamped as their sender's home accepts them, so that none is refused; one that is held up gets this instead.
     */
    public long limit() {
        return nowMicros() + TIMELY_MICROS;
    }

    /** Any sender's later messages may have left from another gateway, as when this one is cut off from the registry. */
    public void doubtAllSenders() {
        doubtedAtMicros = next();
    }

    /** When the pause began, if this process has only just woken from one. */
    public OptionalLong recentPauseMicros() {
        return nowMicros() - CATCH_UP_MICROS < resumedAtMicros ? OptionalLong.of(pausedAtMicros) : OptionalLong.empty();
    }

    /** Current as of now, unless its sender has been doubted since it was accepted. */
    Stamp renew(Stamp stamp, long senderDoubtedAtMicros) {
        nowMicros();
        return renewAsLastRead(stamp, senderDoubtedAtMicros);
    }

    /** As {@link #renew}, for a caller that has just read the clock. */
    Stamp renewAsLastRead(Stamp stamp, long senderDoubtedAtMicros) {
        boolean isDoubted = stamp.acceptedMicros() <= Math.max(doubtedAtMicros, senderDoubtedAtMicros);
        return isDoubted ? stamp : new Stamp(stamp.acceptedMicros(), readAtMicros);
    }
}
