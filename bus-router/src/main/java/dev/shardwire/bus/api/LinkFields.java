package dev.shardwire.bus.api;

import static java.util.Objects.requireNonNullElse;

import dev.shardwire.bus.topology.LinkSettings;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.json.Frame;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A bus's link, as requests spell it. */
interface LinkFields {
    String BANDWIDTH = "Size units a second; no limit if null";
    String LATENCY = "Delays a simulated message without occupying the bus";
    String JITTER = "Up to this much is added to the latency, at random";
    String LOSS = "The chance that a simulated message is lost here, from 0 to 1";
    String DOWN = "Whether it drops all simulated messages";

    @Nullable
    Double bandwidth();

    @Nullable
    Double latencyMs();

    @Nullable
    Double jitterMs();

    @Nullable
    Double loss();

    @Nullable
    Boolean down();

    /** What is left out is as on a perfect link. */
    default LinkSettings link() {
        Double bandwidth = bandwidth();
        if (bandwidth != null && !(Double.isFinite(bandwidth) && bandwidth > 0)) {
            throw Refusal.badRequest(
                    "'bandwidth' must be a number above 0, in size units a second, or null for no limit.");
        }
        double loss = requireNonNullElse(loss(), 0.0);
        if (!(loss >= 0 && loss <= 1)) {
            throw Refusal.badRequest("'loss' must be from 0 to 1: 0.05 loses 5% of the messages.");
        }
        return new LinkSettings(
                requireNonNullElse(bandwidth, LinkSettings.UNLIMITED),
                delayMicros("latencyMs", latencyMs()),
                delayMicros("jitterMs", jitterMs()),
                loss,
                Boolean.TRUE.equals(down()));
    }

    /** A field of null goes back to that of a perfect link, while one that the body leaves out stays as it is. */
    default UnaryOperator<LinkSettings> changesIn(Frame body) {
        LinkSettings given = link();
        Set<String> named = Stream.of("bandwidth", "latencyMs", "jitterMs", "loss", "down")
                .filter(field -> body.raw(field) != null)
                .collect(Collectors.toSet());
        return old -> new LinkSettings(
                (named.contains("bandwidth") ? given : old).bandwidth(),
                (named.contains("latencyMs") ? given : old).latencyMicros(),
                (named.contains("jitterMs") ? given : old).jitterMicros(),
                (named.contains("loss") ? given : old).loss(),
                (named.contains("down") ? given : old).isDown());
    }

    private static long delayMicros(String field, @Nullable Double millis) {
        if (millis != null && !(millis >= 0 && millis <= TimeUnit.DAYS.toMillis(1))) {
            throw Refusal.badRequest("'" + field + "' must be from 0 to 86400000, which is a day.");
        }
        return millis == null ? 0 : Math.round(millis * 1000);
    }
}
