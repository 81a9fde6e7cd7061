package dev.shardwire.gateway.communication;

/**
 * One sender's budget.
 *
 * @param bytesPerSecond 0 for no limit
 * @param burstBytes the most that an idle sender saves up
 * @param overheadBytes what each packet costs on top of its own size
 */
public record Rate(long bytesPerSecond, long burstBytes, int overheadBytes) {
    /** ChatThrottleLib's figures. */
    public static final Rate WOW = new Rate(800, 4000, 40);

    /** With one second's worth as its burst. */
    public static Rate of(long bytesPerSecond) {
        return new Rate(bytesPerSecond, Math.max(bytesPerSecond, WOW.burstBytes), 0);
    }

    public boolean isUnlimited() {
        return bytesPerSecond == 0;
    }

    public long costOf(Transmission transmission) {
        return transmission.totalBytes() + (long) overheadBytes * transmission.packetCount();
    }

    /** How long until the last packet leaves, for a sender with nothing else to send and its burst spent. */
    public long millisFor(Transmission transmission) {
        return isUnlimited() ? 0 : (costOf(transmission) * 1000 + bytesPerSecond - 1) / bytesPerSecond;
    }
}
