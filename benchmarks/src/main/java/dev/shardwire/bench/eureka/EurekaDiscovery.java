package dev.shardwire.bench.eureka;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.shardwire.bench.measure.Processes;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Ports;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;

/**
 * A real Eureka server and a real Eureka client, both built from {@code benchmarks/eureka} and on their default timers.
 * An instance is the calls that a client would make: a registration, then a renewal every 30 s.
 */
final class EurekaDiscovery implements Discovery {
    private static final int RENEWAL_SECONDS = 30;
    private static final int LEASE_SECONDS = 90;
    private static final String APPLICATION = "/eureka/apps/" + SERVICE;
    private static final String VIEW_LINE = "sees:";

    private final int port = Ports.free();
    private final String url = "http://" + Ports.HOST + ":" + port;
    private final Http http = Http.at(url).header("Accept", "application/json");
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Map<String, Future<?>> renewals = new HashMap<>();
    private final Child server;
    private final Child watcher;

    EurekaDiscovery() {
        Child.run(
                "eureka-build",
                new ProcessBuilder("mvn", "-B", "-q", "-Dquick", "package").directory(new File("eureka")));
        server = Processes.start(
                "eureka-server",
                command("server"),
                child -> http.get("/eureka/apps").status() == 200);
        try {
            watcher = Processes.start(
                    "eureka-watcher", command("watcher"), child -> child.log().contains(VIEW_LINE));
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
    }

    @Override
    public void register(String id) {
        var instance = Map.of(
                "instanceId",
                id,
                "app",
                SERVICE,
                "vipAddress",
                SERVICE,
                "hostName",
                Ports.HOST,
                "ipAddr",
                Ports.HOST,
                "status",
                "UP",
                "leaseInfo",
                Map.of("renewalIntervalInSecs", RENEWAL_SECONDS, "durationInSecs", LEASE_SECONDS),
                "dataCenterInfo",
                Map.of("@class", "com.netflix.appinfo.InstanceInfo$DefaultDataCenterInfo", "name", "MyOwn"));
        http.post(APPLICATION, Map.of("instance", instance)).expect(204);
        Runnable renewal = () -> http.send("PUT", APPLICATION + "/" + id, null).expect(200);
        renewals.put(id, timer.scheduleAtFixedRate(renewal, RENEWAL_SECONDS, RENEWAL_SECONDS, SECONDS));
    }

    /** Eureka holds no connection, so it cannot tell the two ends apart. */
    @Override
    public void crash(String id) {
        silence(id);
    }

    @Override
    public void silence(String id) {
        if (!Objects.requireNonNull(renewals.get(id)).cancel(false)) {
            throw new IllegalStateException("Eureka refused a renewal of " + id);
        }
    }

    @Override
    public Set<String> seen() {
        String log = watcher.log();
        String whole = log.substring(0, log.lastIndexOf('\n'));
        String ids = whole.substring(whole.lastIndexOf(VIEW_LINE) + VIEW_LINE.length())
                .lines()
                .findFirst()
                .orElse("");
        return Set.of(ids.strip().split(" ", -1));
    }

    @Override
    public void close() {
        timer.shutdownNow();
        watcher.close();
        server.close();
    }

    private ProcessBuilder command(String profile) {
        List<String> command = new ArrayList<>(List.of(Processes.jdkTool("java")));
        // With a hosts file of its own a JVM asks no name server, though Spring Cloud looks its own host up.
        command.addAll(List.of("-Djdk.net.hosts.file=eureka/hosts", "-jar", "eureka/target/eureka.jar"));
        command.addAll(List.of("--spring.profiles.active=" + profile, "--server.port=" + port));
        return new ProcessBuilder(command);
    }
}
