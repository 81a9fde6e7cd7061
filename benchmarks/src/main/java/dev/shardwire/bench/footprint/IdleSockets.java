package dev.shardwire.bench.footprint;

import static dev.shardwire.bench.measure.Benchmark.Rank.SLOW;

import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.measure.Benchmark;
import dev.shardwire.bench.measure.Measurement;
import dev.shardwire.bench.measure.Once;
import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Processes;
import dev.shardwire.bench.measure.Unit;
import dev.shardwire.bench.ours.Deployment;
import dev.shardwire.bench.ours.FrameSocket;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** What a service holds for each socket that has said what it wants and then waits. */
public final class IdleSockets {
    private static final List<Integer> COUNTS = List.of(1_000, 10_000);
    /** Opened together. The first group comes before the baseline, so that what is loaded once is not counted. */
    private static final int GROUP = 200;

    private static final Measurement LIMIT = Measurement.of(List.of(40.0));

    private final Options options;

    public IdleSockets(Options options) {
        this.options = options;
    }

    public List<Benchmark> all() {
        List<Benchmark> benchmarks = new ArrayList<>();
        for (Jar jar : Jar.values()) {
            var run = new Once<>(() -> measure(jar));
            for (int count : COUNTS) {
                benchmarks.add(new Benchmark(
                        "idle-" + jar.name().toLowerCase(Locale.ROOT) + "-" + count,
                        SLOW,
                        Unit.cost("KB a socket"),
                        1.0,
                        () -> run.get().get(COUNTS.indexOf(count)),
                        "the limit",
                        () -> LIMIT));
            }
        }
        return benchmarks;
    }

    private List<Measurement> measure(Jar jar) {
        Jar[] jars = jar == Jar.GATEWAY ? new Jar[] {jar, Jar.NAMING} : new Jar[] {jar};
        try (var deployment = new Deployment(options, jars);
                var loop = new Loop()) {
            // The optimising compiler would only slow the opening of sockets; what they hold is the same.
            deployment.jvmFlag("-XX:NativeMemoryTracking=summary").jvmFlag("-XX:TieredStopAtLevel=1");
            Service service = deployment.start().service(jar);
            if (jar == Jar.BUS) {
                service.http().post("/v1/buses", Map.of("path", "/world")).expect(201);
            }
            openGroup(loop, service, -GROUP);
            long baseline = heldBytes(loop, service);
            List<Measurement> measurements = new ArrayList<>();
            int opened = 0;
            for (int count : COUNTS) {
                for (; opened < count; opened += GROUP) {
                    openGroup(loop, service, opened);
                }
                measurements.add(Measurement.of(List.of((heldBytes(loop, service) - baseline) / 1000.0 / count)));
            }
            return measurements;
        }
    }

    private static void openGroup(Loop loop, Service service, int first) {
        List<FrameSocket> sockets = IntStream.range(first, first + GROUP)
                .mapToObj(number -> open(loop, service, number))
                .toList();
        loop.await("sockets to open", () -> sockets.stream().allMatch(FrameSocket::isAnswered));
    }

    private static FrameSocket open(Loop loop, Service service, int number) {
        String query = service.jar() == Jar.GATEWAY ? "?peer=player" + number : "";
        var socket = new FrameSocket(loop, service.port(), "/v1/ws" + query);
        return switch (service.jar()) {
            case NAMING -> socket.request("hello", "\"watch\":[\"zone\"]");
            case BUS ->
                socket.request("subscribe", "\"sub\":\"s\",\"bus\":\"/world\",\"pattern\":\"player." + number + "\"");
            case GATEWAY -> socket.request("listen", "\"prefix\":\"profile\"");
        };
    }

    /** The live heap after a full collection, and direct buffers. Meanwhile the loop answers pings. */
    private static long heldBytes(Loop loop, Service service) {
        var bytes = CompletableFuture.supplyAsync(() -> {
            String heap = Processes.jcmd(service.pid(), "GC.class_histogram");
            String outside = Processes.jcmd(service.pid(), "VM.native_memory summary scale=KB");
            return Long.parseLong(Processes.find("^Total +\\d+ +(\\d+)", heap))
                    + 1024 * Long.parseLong(Processes.find("Other \\(reserved=\\d+KB, committed=(\\d+)KB", outside));
        });
        loop.await("a look at the service's memory", bytes::isDone);
        return bytes.join();
    }
}
