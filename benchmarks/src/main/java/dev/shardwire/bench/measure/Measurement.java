package dev.shardwire.bench.measure;

import java.util.List;
import java.util.Map;

/**
 * What one side did in one benchmark.
 *
 * @param samples one figure for each window or attempt
 * @param cpuMicros for each unit of work, by process
 * @param residentMib after the last window, by process
 * @param busyCores how many cores those processes kept busy between them
 * @param compilingCores how many of those were the servers' JIT compilers, which are idle after enough warm-up
 * @param stolenCores how many the host of a virtual machine gave to others meanwhile
 * @param versions of the programs that are not ours
 */
public record Measurement(
        List<Double> samples,
        Map<String, Double> cpuMicros,
        Map<String, Long> residentMib,
        double busyCores,
        double compilingCores,
        double stolenCores,
        List<String> versions) {

    public static Measurement of(List<Double> samples) {
        return new Measurement(samples, Map.of(), Map.of(), 0, 0, 0, List.of());
    }

    /** Another figure of the same run. */
    public Measurement withSamples(List<Double> others) {
        return new Measurement(others, cpuMicros, residentMib, busyCores, compilingCores, stolenCores, versions);
    }

    public double median() {
        List<Double> sorted = samples.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }
}
