package dev.shardwire.bench.measure;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;

/** The figures of one run, as a table and as files. */
public final class Report {
    private static final String COLUMNS = "%-24s %11s %11s  %-14s %8s %6s  %-6s %s%n";
    private static final double NOTABLE_CORES = 0.05;

    private final List<Line> lines = new ArrayList<>();

    private record Line(
            Benchmark benchmark,
            @Nullable Measurement ours,
            @Nullable Measurement peer) {
        @Nullable
        Result result() {
            if (ours == null || peer == null) {
                return null;
            }
            Unit unit = benchmark.unit();
            return new Result(ours.median(), peer.median(), unit.label(), unit.ratio(ours.median(), peer.median()));
        }
    }

    record Result(double ours, double peer, String unit, double ratio) {}

    record Detail(
            @Nullable Result result,
            String peerName,
            @Nullable Measurement ours,
            @Nullable Measurement peer) {}

    /** One side's windows, CPU and memory. */
    public static String describe(Measurement side, Unit unit) {
        String figures = figure(side.median()) + " " + unit.label()
                + side.samples().stream().map(Report::figure).collect(joining(" ", "  (", ")"));
        if (side.cpuMicros().isEmpty()) {
            return figures;
        }
        return figures + "\n    CPU microseconds each: " + byProcess(side.cpuMicros())
                + "; cores busy: " + figure(side.busyCores())
                + (side.compilingCores() > NOTABLE_CORES
                        ? ", " + figure(side.compilingCores()) + " of them still compiling"
                        : "")
                + (side.stolenCores() > NOTABLE_CORES ? "; " + figure(side.stolenCores()) + " taken by the host" : "")
                + "\n    resident MiB: " + byProcess(side.residentMib());
    }

    /** A side that did not run is null. */
    public void add(Benchmark benchmark, @Nullable Measurement ours, @Nullable Measurement peer) {
        lines.add(new Line(benchmark, ours, peer));
    }

    public String table() {
        var table =
                new StringBuilder(COLUMNS.formatted("name", "ours", "peer", "unit", "ratio", "goal", "", "against"));
        for (Line line : lines) {
            Benchmark benchmark = line.benchmark();
            Result result = line.result();
            table.append(COLUMNS.formatted(
                    benchmark.name(),
                    line.ours() == null ? "-" : figure(line.ours().median()),
                    line.peer() == null ? "-" : figure(line.peer().median()),
                    benchmark.unit().label(),
                    // Rounded down, so that a ratio never looks reached when it is not.
                    result == null ? "-" : BigDecimal.valueOf(result.ratio()).setScale(2, RoundingMode.DOWN),
                    benchmark.reach() == 0 ? "-" : benchmark.reach(),
                    result != null && result.ratio() < benchmark.reach() ? "missed" : "",
                    benchmark.peerName()));
        }
        for (Line line : lines) {
            if (isDisturbed(line.ours()) || isDisturbed(line.peer())) {
                table.append(line.benchmark().name())
                        .append(
                                " is unreliable: compilers or the host took cores. Repeat it with a longer --warmup.\n");
            }
        }
        List<String> versions = lines.stream()
                .flatMap(line -> Stream.of(line.ours(), line.peer()))
                .flatMap(side -> side == null ? Stream.empty() : side.versions().stream())
                .distinct()
                .toList();
        if (!versions.isEmpty()) {
            table.append("\nVersions: ").append(String.join(", ", versions)).append('\n');
        }
        return table.toString();
    }

    /** {@code results.json} gets the headline ratios of this run, and {@code details.json} all that it measured. */
    public void write(Path folder) {
        Map<String, Result> results = new LinkedHashMap<>();
        Map<String, Detail> details = new LinkedHashMap<>();
        for (Line line : lines) {
            Benchmark benchmark = line.benchmark();
            Result result = line.result();
            if (result != null && benchmark.rank().isHeadline()) {
                results.put(benchmark.name(), result);
            }
            details.put(benchmark.name(), new Detail(result, benchmark.peerName(), line.ours(), line.peer()));
        }
        ObjectWriter writer = JsonMapper.shared().writerWithDefaultPrettyPrinter();
        writer.writeValue(folder.resolve("results.json"), results);
        writer.writeValue(folder.resolve("details.json"), details);
    }

    private static boolean isDisturbed(@Nullable Measurement side) {
        return side != null && Math.max(side.compilingCores(), side.stolenCores()) > NOTABLE_CORES;
    }

    private static String byProcess(Map<String, ? extends Number> values) {
        return values.entrySet().stream()
                .map(entry -> entry.getKey() + " " + figure(entry.getValue().doubleValue()))
                .collect(joining(", "));
    }

    private static String figure(double value) {
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros();
        return value >= 1000 ? String.format(Locale.ROOT, "%,.0f", rounded) : rounded.toPlainString();
    }
}
