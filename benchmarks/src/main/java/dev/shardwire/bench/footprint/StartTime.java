package dev.shardwire.bench.footprint;

import static dev.shardwire.bench.measure.Benchmark.Rank.SLOW;

import dev.shardwire.bench.measure.Benchmark;
import dev.shardwire.bench.measure.Measurement;
import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Unit;
import dev.shardwire.bench.ours.Deployment;
import dev.shardwire.bench.ours.Image;
import dev.shardwire.bench.ours.Shipped;
import dev.shardwire.testkit.Jar;
import java.util.ArrayList;
import java.util.List;

/** From launching the naming service to its first healthy answer. */
public final class StartTime {
    private final Options options;

    public StartTime(Options options) {
        this.options = options;
    }

    public List<Benchmark> all() {
        return List.of(new Benchmark("start", SLOW, Unit.cost("s"), 2.0, this::image, "our fat jar", this::fatJar));
    }

    private Measurement image() {
        Shipped shipped = Shipped.read();
        Image image = Image.of(Jar.NAMING);
        List<String> flags = shipped.jvmFlags(options.jvmFlags());
        // Without the last flag, a JVM that cannot use the archive starts slowly and says nothing.
        flags.addAll(List.of(image.archive(shipped), "-Xshare:on"));
        return starts(Image.command(flags, image.jar()));
    }

    private Measurement fatJar() {
        return starts(Image.command(Shipped.read().jvmFlags(options.jvmFlags()), Jar.NAMING.path()));
    }

    private Measurement starts(List<String> command) {
        List<Double> seconds = new ArrayList<>();
        while (seconds.size() < Math.min(options.windows(), options.quick() ? 3 : 7)) {
            // On a Redis of its own: a replica would first wait for its predecessor to count as dead.
            try (var deployment = new Deployment(options, Jar.NAMING)) {
                long startNanos = System.nanoTime();
                deployment.service(Jar.NAMING).launch(command).awaitHealthy();
                seconds.add((System.nanoTime() - startNanos) / 1e9);
            }
        }
        return Measurement.of(seconds);
    }
}
