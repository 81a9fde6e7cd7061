package dev.shardwire.bus.topology;

/**
 * The clock that moves a world's simulated messages. Its readings are microseconds since 1970 that start out as real time,
 * so a world needs no stored clock until it is paused or hurried. Users see them counted from the origin.
 *
 * @param setAtRealMicros when it read {@code setToMicros}
 * @param speed 0 while it is paused
 */
public record WorldClock(long originMicros, long setAtRealMicros, long setToMicros, double speed) {
    public static final WorldClock REAL = new WorldClock(0, 0, 0, 1);

    public boolean isPaused() {
        return speed == 0;
    }

    public long readAt(long realMicros) {
        return setToMicros + (long) (Math.max(0, realMicros - setAtRealMicros) * speed);
    }

    /** When it will give this reading: 0 if it has passed it before it was set, and {@link Long#MAX_VALUE} for never. */
    public long realMicrosAt(long micros) {
        if (micros <= setToMicros) {
            return 0;
        }
        return isPaused() ? Long.MAX_VALUE : (long) (setAtRealMicros + Math.ceil((micros - setToMicros) / speed));
    }
}
