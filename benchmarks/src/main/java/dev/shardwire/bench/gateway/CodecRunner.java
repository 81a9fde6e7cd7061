package dev.shardwire.bench.gateway;

import dev.shardwire.bench.measure.Measurement;
import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Recording;
import dev.shardwire.bench.ours.Shipped;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Runs each side of {@link CodecBenchmark} in a JVM of its own, with the shipped flags. */
final class CodecRunner {
    private static final int WARM_UP_SECONDS = 3;

    private final Options options;

    CodecRunner(Options options) {
        this.options = options;
    }

    Measurement layers() {
        if (!options.jfr()) {
            return run("layers", List.of());
        }
        Path file = Recording.file("gateway-codec");
        List<String> flags = new ArrayList<>(Recording.JVM_FLAGS);
        flags.add("-XX:StartFlightRecording=settings=profile,filename=" + file);
        Measurement measurement = run("layers", flags);
        System.out.println(
                Recording.summary(file, Instant.now().minus(options.window().multipliedBy(options.windows()))));
        return measurement;
    }

    Measurement jackson() {
        return run("jackson", List.of());
    }

    private Measurement run(String method, List<String> moreFlags) {
        List<String> flags = Shipped.read().jvmFlags(options.jvmFlags());
        flags.addAll(moreFlags);
        var plan = new OptionsBuilder()
                .include(CodecBenchmark.class.getName() + "." + method)
                .forks(1)
                .jvmArgs(flags.toArray(String[]::new))
                .warmupIterations(2)
                .warmupTime(timeValue(options.warmUp(WARM_UP_SECONDS).dividedBy(2)))
                .measurementIterations(options.windows())
                .measurementTime(timeValue(options.window()))
                .shouldFailOnError(true)
                .output("target/jmh-" + method + ".log")
                .build();
        try {
            return Measurement.of(new Runner(plan)
                    .runSingle().getBenchmarkResults().stream()
                            .flatMap(fork -> fork.getIterationResults().stream())
                            .map(iteration -> iteration.getPrimaryResult().getScore())
                            .toList());
        } catch (RunnerException e) {
            throw new IllegalStateException("JMH failed: see benchmarks/target/jmh-" + method + ".log", e);
        }
    }

    private static TimeValue timeValue(Duration duration) {
        return TimeValue.milliseconds(duration.toMillis());
    }
}
