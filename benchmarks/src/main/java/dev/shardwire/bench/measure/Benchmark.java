package dev.shardwire.bench.measure;

import java.util.function.Supplier;

/**
 * One line of the report. Each side starts its own servers, and stops them before it returns.
 *
 * @param reach the ratio that we aim for, or 0 for none
 */
public record Benchmark(
        String name,
        Rank rank,
        Unit unit,
        double reach,
        Supplier<Measurement> ours,
        String peerName,
        Supplier<Measurement> peer) {

    public enum Rank {
        /** Goes into {@code results.json}. */
        HEADLINE,
        FURTHER,
        /** A quick run has no time for it, and leaves it out unless it is named. */
        SLOW,
        /** As slow, but it goes into {@code results.json} when it runs. */
        SLOW_HEADLINE;

        public boolean isHeadline() {
            return this == HEADLINE || this == SLOW_HEADLINE;
        }

        public boolean isQuick() {
            return this == HEADLINE || this == FURTHER;
        }
    }
}
