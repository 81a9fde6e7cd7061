package dev.shardwire.testkit;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One replica of a real jar, as a process on a loopback port that it keeps across restarts. Settings take effect at
 * the next start.
 *
 * <pre>{@code
 * try (var naming = Service.of(Jar.NAMING).redis(redis).set("shardwire.naming.grace", "2s").start()) {
 *     naming.http().get("/v1/status").expect(200);
 * }
 * }</pre>
 */
public final class Service implements AutoCloseable {
    private static final Duration START_PATIENCE = Duration.ofSeconds(90);

    private static final String MQTT_PORT = "shardwire.mqtt.port";

    /** Stands in for whatever a test leaves out, so that no service turns to a default port. */
    private static final int NOBODY = Ports.free();

    private final Jar jar;
    private final int port = Ports.free();
    private final Map<String, String> settings = new LinkedHashMap<>();
    private final Map<String, String> environment = new HashMap<>();
    private final List<String> jvmFlags = new ArrayList<>();
    private @Nullable Tokens tokens;
    private boolean asShipped;
    private Network network = new Network();
    private volatile boolean wasReady;
    private volatile @Nullable Child process;

    private Service(Jar jar) {
        this.jar = jar;
        env("SERVER_PORT", port);
        env("SPRING_DATA_REDIS_HOST", Ports.HOST);
        env("SPRING_DATA_REDIS_PORT", NOBODY);
        env("SHARDWIRE_NAMING_URLS", "http://" + Ports.HOST + ":" + NOBODY);
    }

    /** A replica that is not started yet. Its port and URL are already known. */
    public static Service of(Jar jar) {
        return new Service(jar);
    }

    /** Starts them side by side and waits until all are healthy and connected. If one fails, none is left running. */
    public static void startAll(List<Service> services) {
        try {
            services.forEach(Service::launch);
            services.forEach(Service::awaitHealthy);
            services.stream().map(service -> service.network).distinct().forEach(Network::awaitGatewaysConnected);
        } catch (RuntimeException | AssertionError e) {
            services.forEach(Service::close);
            throw e;
        }
    }

    public Service set(String property, Object value) {
        settings.put(property, value.toString());
        return this;
    }

    public Service set(Map<String, ?> properties) {
        properties.forEach(this::set);
        return this;
    }

    public Service env(String variable, Object value) {
        environment.put(variable, value.toString());
        return this;
    }

    public Service jvmFlags(String... flags) {
        jvmFlags.addAll(List.of(flags));
        return this;
    }

    /** Runs it with {@code java -jar} and none of the flags that trade peak speed for a quick start. */
    public Service asShipped() {
        asShipped = true;
        return this;
    }

    public Service redis(TestRedis redis) {
        return set(redis.settings());
    }

    public Service redis(TestCluster cluster) {
        return set(cluster.settings());
    }

    /** Reaches Redis through a proxy that stands in front of it. */
    public Service redis(FaultyProxy proxy) {
        return set("spring.data.redis.port", proxy.port());
    }

    public Service naming(Service... replicas) {
        network = replicas[0].network;
        network.add(this);
        for (Service replica : replicas) {
            replica.network = network;
            network.add(replica);
        }
        return set(
                "shardwire.naming.urls",
                Arrays.stream(replicas).map(Service::url).collect(joining(",")));
    }

    /** Has a router take MQTT over TCP, on {@link #mqttPort}. */
    public Service mqtt() {
        return set(MQTT_PORT, Ports.free());
    }

    public int mqttPort() {
        return Integer.parseInt(Objects.requireNonNull(settings.get(MQTT_PORT), "It takes no MQTT over TCP"));
    }

    public Service tokenMode(Tokens tokens) {
        this.tokens = tokens;
        // With a key it would listen on every address, and send the other services to a network card's.
        return set("server.address", Ports.HOST).set("shardwire.auth.secret", tokens.secret());
    }

    /** Starts it and waits until it is healthy and {@linkplain #awaitConnected connected}. */
    public Service start() {
        startAll(List.of(this));
        return this;
    }

    /** Starts it without waiting. */
    public Service launch() {
        if (!asShipped) {
            return launch(jar.command(jvmFlags));
        }
        List<String> command = new ArrayList<>(List.of(QuickStart.JAVA));
        command.addAll(jvmFlags);
        command.addAll(List.of("-jar", jar.path().toString()));
        return launch(command);
    }

    /** Starts it with a command of the caller's, to which the settings are added, without waiting. */
    public Service launch(List<String> command) {
        if (isRunning()) {
            throw new IllegalStateException(this + " is already running");
        }
        var builder = new ProcessBuilder(new ArrayList<>(command))
                .directory(Path.of("target").toFile());
        settings.forEach((property, value) -> builder.command().add("--" + property + "=" + value));
        builder.environment().keySet().removeIf(name -> name.matches("(SHARDWIRE|SPRING|SERVER|MANAGEMENT)_.*"));
        builder.environment().putAll(environment);
        wasReady = false;
        process = Child.start(jar.module() + "-" + port, builder);
        return this;
    }

    public Service awaitHealthy() {
        return awaitOk("/actuator/health");
    }

    /** Waits only for the readiness probe, which leaves Redis out once it has answered. */
    public Service awaitReady() {
        return awaitOk("/actuator/health/readiness");
    }

    /** Waits until each gateway that shares its registry has reached the naming service and a router, if those run. */
    public Service awaitConnected() {
        network.awaitGatewaysConnected();
        return this;
    }

    /** Sends SIGTERM, waits for the end and returns the exit code. */
    public int stop() {
        terminate();
        return awaitExit();
    }

    /** Sends SIGTERM without waiting. */
    public void terminate() {
        process().signal("TERM");
    }

    public int awaitExit() {
        return process().awaitExit(START_PATIENCE);
    }

    /** Sends SIGKILL and waits for the end. */
    public void kill() {
        process().close();
    }

    /** Stops it with SIGTERM if it runs, and starts it again. */
    public Service restart() {
        if (isRunning()) {
            stop();
        }
        return start();
    }

    /** Freezes the process: its connections stay open and silent. */
    public void pause() {
        process().signal("STOP");
    }

    public void resume() {
        process().signal("CONT");
    }

    public boolean isRunning() {
        return process != null && process.isAlive();
    }

    public Jar jar() {
        return jar;
    }

    public long pid() {
        return process().pid();
    }

    public int port() {
        return port;
    }

    public String url() {
        return "http://" + Ports.HOST + ":" + port;
    }

    /** A client with no token. */
    public Http http() {
        return Http.at(url());
    }

    /** What it has logged since its latest start. */
    public String log() {
        return process().log();
    }

    /**
     * The sum of the Prometheus series with this name and these labels (name, value, …). A counter appears with its
     * first count, so a missing one is 0. A missing gauge fails the test, or a wrong name would pass every check for 0.
     */
    public double metric(String name, String... labels) {
        Http http = tokens == null ? http() : http().token(tokens.mint("tests", "metrics"));
        DoubleSummaryStatistics series = http.get("/actuator/prometheus")
                .expect(200)
                .body()
                .lines()
                .filter(line -> line.startsWith(name + "{") || line.startsWith(name + " "))
                .filter(line -> hasLabels(line, labels))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
                .summaryStatistics();
        if (series.getCount() == 0 && !name.matches(".*_(total|count|sum|bucket)")) {
            throw new AssertionError(this + " has no gauge " + name + List.of(labels));
        }
        return series.getSum();
    }

    @Override
    public void close() {
        if (process != null) {
            kill();
        }
    }

    @Override
    public String toString() {
        return jar.module() + " at " + url();
    }

    boolean isServing() {
        return wasReady && isRunning();
    }

    boolean asksForTokens() {
        return tokens != null;
    }

    private static boolean hasLabels(String series, String... labels) {
        for (int i = 0; i < labels.length; i += 2) {
            String label = labels[i] + "=\"" + labels[i + 1] + "\"";
            if (!series.contains("{" + label) && !series.contains("," + label)) {
                return false;
            }
        }
        return true;
    }

    private Service awaitOk(String path) {
        Wait.until(() -> path + " of " + this + ":\n" + log(), START_PATIENCE, () -> {
            if (!isRunning()) {
                throw new AssertionError(this + " exited with " + awaitExit() + ":\n" + log());
            }
            return http().get(path).status() == 200;
        });
        wasReady = true;
        return this;
    }

    private Child process() {
        return Objects.requireNonNull(process, () -> this + " was never started");
    }
}
