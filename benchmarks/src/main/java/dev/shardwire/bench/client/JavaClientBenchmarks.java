package dev.shardwire.bench.client;

import static dev.shardwire.bench.measure.Benchmark.Rank.FURTHER;
import static dev.shardwire.bench.measure.Benchmark.Rank.HEADLINE;
import static dev.shardwire.bench.measure.Meter.JVM_WARM_UP_SECONDS;

import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.load.Tally;
import dev.shardwire.bench.load.Workload;
import dev.shardwire.bench.measure.Benchmark;
import dev.shardwire.bench.measure.Measurement;
import dev.shardwire.bench.measure.Meter;
import dev.shardwire.bench.measure.Once;
import dev.shardwire.bench.measure.Options;
import dev.shardwire.bench.measure.Servers;
import dev.shardwire.bench.measure.Unit;
import dev.shardwire.bench.nats.Nats;
import dev.shardwire.bench.ours.Deployment;
import dev.shardwire.testkit.Jar;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Each benchmark is one method of a {@link Side}, run with either kind of {@link Clients}. */
public final class JavaClientBenchmarks {
    private static final int SUBSCRIBERS = 20;
    private static final int CALLERS = 64;
    private static final int WORKERS = 4;
    /** The client and the router are compiled at the same time, on the cores that they run on. */
    private static final int WARM_UP_SECONDS = 16;
    /** The calls before it have had the code compiled. */
    private static final int DELAY_WARM_UP_SECONDS = 2;

    private static final Unit DELIVERIES = Unit.perSecond("deliveries");
    private static final Unit MESSAGES = Unit.perSecond("messages");
    private static final String CORE = "core NATS";
    private static final String REQUESTS = "NATS request and reply";

    private final Options options;
    private final Meter meter;

    private record Calls(Measurement rate, Measurement delay) {}

    public JavaClientBenchmarks(Options options) {
        this.options = options;
        meter = new Meter(options);
    }

    public List<Benchmark> all() {
        var fanOut = ours("client-fanout", side -> side.messages(Clients::publisher, SUBSCRIBERS, 2_048));
        var pair = ours("client-pair", side -> side.messages(Clients::publisher, 1, 8_192));
        var unstored = ours("client-pair-transient", side -> side.messages(Clients::transientPublisher, 1, 8_192));
        var calls = ours("client-calls", Side::calls);
        var queue = ours("client-queue", side -> side.queue(1_024));

        // Each has the window at which it was fastest.
        var natsFanOut = nats(side -> side.messages(Clients::publisher, SUBSCRIBERS, 32_768));
        var natsPair = nats(side -> side.messages(Clients::publisher, 1, 262_144));
        var natsCalls = nats(Side::calls);
        var jetStream = nats(side -> side.queue(65_536));

        return List.of(
                new Benchmark("client-fanout", HEADLINE, DELIVERIES, 1.2, fanOut, CORE, natsFanOut),
                new Benchmark("client-pair", HEADLINE, MESSAGES, 0.6, pair, CORE, natsPair),
                new Benchmark("client-pair-transient", HEADLINE, MESSAGES, 1.0, unstored, CORE, natsPair),
                new Benchmark(
                        "client-calls",
                        HEADLINE,
                        Unit.perSecond("calls"),
                        0.8,
                        () -> calls.get().rate(),
                        REQUESTS,
                        () -> natsCalls.get().rate()),
                new Benchmark(
                        "client-calls-delay",
                        FURTHER,
                        Unit.cost("us, median"),
                        0,
                        () -> calls.get().delay(),
                        REQUESTS,
                        () -> natsCalls.get().delay()),
                new Benchmark(
                        "client-queue",
                        HEADLINE,
                        Unit.perSecond("jobs"),
                        1.5,
                        queue,
                        "JetStream work queue",
                        jetStream));
    }

    private <T> Supplier<T> ours(String name, Function<Side, T> run) {
        return new Once<>(() -> {
            try (var deployment = new Deployment(options, Jar.BUS);
                    var loop = new Loop();
                    var clients = new OurClients(deployment.start().service(Jar.BUS))) {
                return run.apply(new Side(name, WithClient.inThisJvm(deployment), WARM_UP_SECONDS, loop, clients));
            }
        });
    }

    /** Its client needs a JVM's warm-up. */
    private <T> Supplier<T> nats(Function<Side, T> run) {
        return new Once<>(() -> {
            try (var nats = new Nats();
                    var loop = new Loop();
                    var clients = new NatsClients(nats.url())) {
                Servers servers = WithClient.inThisJvm(nats, NatsClients.version());
                return run.apply(new Side("nats", servers, JVM_WARM_UP_SECONDS, loop, clients));
            }
        });
    }

    private final class Side {
        private final String name;
        private final Servers servers;
        private final int warmUpSeconds;
        private final Loop loop;
        private final Clients clients;

        Side(String name, Servers servers, int warmUpSeconds, Loop loop, Clients clients) {
            this.name = name;
            this.servers = servers;
            this.warmUpSeconds = warmUpSeconds;
            this.loop = loop;
            this.clients = clients;
        }

        Measurement messages(Function<Clients, Clients.Publisher> publisher, int subscribers, int inFlight) {
            var floods = new Floods(loop, options.inFlight(inFlight));
            List<Tally> deliveries =
                    Stream.generate(Tally::new).limit(subscribers).toList();
            deliveries.forEach(tally -> clients.subscribe(floods.inOrder(tally)));
            return measure(floods.flood(publisher.apply(clients), deliveries));
        }

        Calls calls() {
            var callers = new Callers(loop, options.inFlight(CALLERS), clients.caller());
            clients.serve(callers::serve);
            Measurement rate = measure(callers);
            callers.timeOne();
            return new Calls(rate, meter.measure(name + "-delay", servers, DELAY_WARM_UP_SECONDS, loop, callers));
        }

        Measurement queue(int inFlight) {
            var floods = new Floods(loop, options.inFlight(inFlight));
            var jobs = new Tally();
            clients.work(WORKERS, floods.eachOnce(jobs));
            Measurement measurement = measure(floods.flood(clients.jobPublisher(), List.of(jobs)));
            loop.await("every job to be acknowledged", () -> clients.unacknowledgedJobs() == 0);
            return measurement;
        }

        private Measurement measure(Workload workload) {
            return meter.measure(name, servers, warmUpSeconds, loop, workload);
        }
    }
}
