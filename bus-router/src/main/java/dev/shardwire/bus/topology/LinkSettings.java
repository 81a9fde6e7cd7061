package dev.shardwire.bus.topology;

/**
 * How a bus treats simulated messages.
 *
 * @param bandwidth size units a second, or {@link #UNLIMITED}
 * @param latencyMicros delays a message without occupying the bus
 * @param jitterMicros the most that is added to the latency at random
 * @param loss the chance that a message is lost, from 0 to 1
 */
public record LinkSettings(double bandwidth, long latencyMicros, long jitterMicros, double loss, boolean isDown) {
    public static final double UNLIMITED = Double.POSITIVE_INFINITY;
    public static final LinkSettings PERFECT = of(UNLIMITED);

    /** About 30 years, which keeps sums along a route far from overflowing. */
    private static final double LONGEST_MICROS = 1e15;

    public static LinkSettings of(double bandwidth) {
        return new LinkSettings(bandwidth, 0, 0, 0, false);
    }

    public LinkSettings withBandwidth(double newBandwidth) {
        return new LinkSettings(newBandwidth, latencyMicros, jitterMicros, loss, isDown);
    }

    /** How long a message occupies the bus. */
    public long carryMicros(double size) {
        return (long) Math.ceil(Math.min(LONGEST_MICROS, size * 1e6 / bandwidth));
    }
}
