package dev.shardwire.bench.measure;

import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Paced;
import dev.shardwire.bench.load.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;

/** Takes every load measurement in the same way: warm-up, windows, then a wait for the last message. */
public final class Meter {
    /** Warm-up in a quick run. NATS and etcd are compiled ahead of time, and reach their pace at once. */
    public static final int PEER_WARM_UP_SECONDS = 2;

    public static final int JVM_WARM_UP_SECONDS = 8;

    private final Options options;

    public Meter(Options options) {
        this.options = options;
    }

    /** @param name of the recording, if one is made */
    public Measurement measure(String name, Servers servers, int warmUpSeconds, Loop loop, Workload workload) {
        // Starting a recording throws compiled code away, so it comes before the warm-up.
        Recording recording = options.jfr() && servers.profiled().isPresent()
                ? Recording.start(servers.profiled().getAsLong(), name)
                : null;
        warmUp(loop, workload, options.warmUp(warmUpSeconds));
        Instant warm = Instant.now();
        Measurement measurement = windows(loop, workload, servers);
        workload.stop();
        loop.await("the last messages: some are lost", workload::isSettled);
        if (recording != null) {
            System.out.println(recording.finish(warm));
        }
        return measurement;
    }

    /**
     * A JVM throws away what it compiled for an unbroken flood at the first lull, and compiles code that runs once for each
     * batch only after thousands of them. An early trickle gets both over with.
     */
    private static void warmUp(Loop loop, Workload workload, Duration length) {
        Duration eighth = length.dividedBy(8);
        loop.run(workload, eighth);
        workload.setTrickling(true);
        loop.run(workload, eighth.multipliedBy(2));
        workload.setTrickling(false);
        loop.run(workload, eighth.multipliedBy(5));
    }

    private Measurement windows(Loop loop, Workload workload, Servers servers) {
        Map<String, Long> pids = new LinkedHashMap<>(servers.pids());
        long own = ProcessHandle.current().pid();
        if (!pids.containsValue(own)) {
            pids.put("generator", own);
        }
        // A percentile needs more samples than a rate.
        Duration window = options.window().multipliedBy(workload instanceof Paced ? 2 : 1);

        Map<String, Double> cpuMicros = new LinkedHashMap<>();
        pids.forEach((name, pid) -> cpuMicros.put(name, (double) -Processes.cpuMicros(pid)));
        long compiledBefore = compilerMicros(servers);
        long stolenBefore = Processes.stolenMicros();
        long startNanos = System.nanoTime();
        long doneBefore = workload.done();
        List<DoubleSupplier> figures = new ArrayList<>();
        for (int i = 0; i < options.windows(); i++) {
            workload.beginWindow();
            loop.run(workload, window);
            figures.add(workload.endWindow());
        }
        long done = workload.done() - doneBefore;
        double elapsedMicros = (System.nanoTime() - startNanos) / 1e3;
        pids.forEach((name, pid) -> cpuMicros.merge(name, (double) Processes.cpuMicros(pid), Double::sum));
        if (done == 0) {
            throw new IllegalStateException("Nothing arrived in any window");
        }

        double busyCores =
                cpuMicros.values().stream().mapToDouble(Double::doubleValue).sum() / elapsedMicros;
        cpuMicros.replaceAll((name, total) -> total / done);
        Map<String, Long> residentMib = new LinkedHashMap<>();
        servers.pids().forEach((name, pid) -> residentMib.put(name, Processes.residentMib(pid)));
        double compilingCores = Math.max(0, compilerMicros(servers) - compiledBefore) / elapsedMicros;
        double stolenCores = (Processes.stolenMicros() - stolenBefore) / elapsedMicros;
        List<Double> samples = figures.stream().map(DoubleSupplier::getAsDouble).toList();
        return new Measurement(
                samples, cpuMicros, residentMib, busyCores, compilingCores, stolenCores, servers.versions());
    }

    private static long compilerMicros(Servers servers) {
        return servers.pids().values().stream()
                .mapToLong(Processes::compilerMicros)
                .sum();
    }
}
