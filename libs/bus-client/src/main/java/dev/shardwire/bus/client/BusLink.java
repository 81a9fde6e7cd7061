package dev.shardwire.bus.client;

import dev.shardwire.wire.json.RawJson;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a bus treats simulated messages.
 *
 * @param bandwidth in size units a second, or null for no limit
 * @param latencyMs delays a message without occupying the bus
 * @param jitterMs the most that is added to the latency at random
 * @param loss the chance that a message is lost, from 0 to 1
 */
public record BusLink(@Nullable Double bandwidth, double latencyMs, double jitterMs, double loss, boolean down) {
    public static final BusLink PERFECT = new BusLink(null, 0, 0, 0, false);

    public BusLink withBandwidth(@Nullable Double newBandwidth) {
        return new BusLink(newBandwidth, latencyMs, jitterMs, loss, down);
    }

    public BusLink withLatency(double newLatencyMs, double newJitterMs) {
        return new BusLink(bandwidth, newLatencyMs, newJitterMs, loss, down);
    }

    public BusLink withLoss(double newLoss) {
        return new BusLink(bandwidth, latencyMs, jitterMs, newLoss, down);
    }

    public BusLink withDown(boolean isDown) {
        return new BusLink(bandwidth, latencyMs, jitterMs, loss, isDown);
    }

    /** It names every field, so that none stays as it was. */
    Map<String, Object> fields() {
        return Map.of(
                "bandwidth",
                bandwidth == null ? RawJson.NULL : bandwidth,
                "latencyMs",
                latencyMs,
                "jitterMs",
                jitterMs,
                "loss",
                loss,
                "down",
                down);
    }
}
