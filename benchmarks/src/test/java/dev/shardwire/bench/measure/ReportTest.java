package dev.shardwire.bench.measure;

import static dev.shardwire.bench.measure.Benchmark.Rank.FURTHER;
import static dev.shardwire.bench.measure.Benchmark.Rank.HEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.testkit.TestJson;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    private final Report report = new Report();

    @Test
    void theMedianIgnoresAStall() {
        assertThat(samples(100.0, 2.0, 104.0).median()).isEqualTo(100);
        assertThat(samples(100.0, 2.0, 104.0, 102.0).median()).isEqualTo(101);
    }

    @Test
    void resultsHoldTheHeadlineRatiosWhichAreAboveOneWhenWeAreAhead(@TempDir Path folder) {
        report.add(benchmark("rate", HEADLINE, Unit.perSecond("messages")), samples(300.0), samples(100.0));
        report.add(benchmark("delay", HEADLINE, Unit.cost("ms")), samples(4.0), samples(1.0));
        report.add(benchmark("further", FURTHER, Unit.cost("ms")), samples(1.0), samples(1.0));
        report.add(benchmark("one-sided", HEADLINE, Unit.cost("ms")), samples(1.0), null);

        report.write(folder);

        assertThat(TestJson.parse(Processes.read(folder.resolve("results.json"))))
                .isEqualTo(TestJson.parse("""
                {"rate": {"ours": 300.0, "peer": 100.0, "unit": "messages/s", "ratio": 3.0},
                 "delay": {"ours": 4.0, "peer": 1.0, "unit": "ms", "ratio": 0.25}}"""));
        assertThat(TestJson.parse(Processes.read(folder.resolve("details.json")))
                        .propertyNames())
                .containsExactly("rate", "delay", "further", "one-sided");
    }

    @Test
    void aRatioJustShortOfItsReachIsNotRoundedUp() {
        report.add(benchmark("rate", HEADLINE, Unit.perSecond("messages")), samples(999.0), samples(1000.0));

        assertThat(report.table()).contains(" 0.99 ", "missed");
    }

    @Test
    void aSideSaysWhenItsCoresWereNotAllItsOwn() {
        Unit unit = Unit.perSecond("messages");
        var disturbed = new Measurement(List.of(1.0), Map.of("redis", 1.0), Map.of(), 1.5, 0.2, 0.4, List.of());
        var quiet = new Measurement(List.of(1.0), Map.of("redis", 1.0), Map.of(), 1.9, 0.01, 0.01, List.of());

        assertThat(Report.describe(disturbed, unit)).contains("0.2 of them still compiling", "0.4 taken by the host");
        assertThat(Report.describe(quiet, unit)).doesNotContain("compiling", "host");

        report.add(benchmark("rough", HEADLINE, unit), quiet, disturbed);
        report.add(benchmark("smooth", HEADLINE, unit), quiet, quiet);
        assertThat(report.table()).contains("rough is unreliable").doesNotContain("smooth is");
    }

    @Test
    void theTableNamesEachVersionOnce() {
        var peer = new Measurement(List.of(1.0), Map.of(), Map.of(), 0, 0, 0, List.of("NATS 2.9", "jnats 2.26"));
        report.add(benchmark("one", HEADLINE, Unit.cost("ms")), samples(1.0), peer);
        report.add(benchmark("other", HEADLINE, Unit.cost("ms")), null, peer);

        assertThat(report.table()).endsWith("Versions: NATS 2.9, jnats 2.26\n");
    }

    private static Benchmark benchmark(String name, Benchmark.Rank rank, Unit unit) {
        return new Benchmark(name, rank, unit, 1.0, ReportTest::samples, "peer", ReportTest::samples);
    }

    private static Measurement samples(Double... values) {
        return Measurement.of(List.of(values));
    }
}
