package dev.shardwire.testkit;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A real Redis with AOF and {@code noeviction}, on a loopback port that it keeps across restarts. It runs in a
 * container where Docker answers, and as a {@code redis-server} process elsewhere.
 */
public final class TestRedis implements AutoCloseable {
    /** Redis answered with an error. */
    public static final class ErrorReply extends RuntimeException {
        private static final long serialVersionUID = 1;

        ErrorReply(String message) {
            super(message);
        }
    }

    private final RedisHost host;
    private final int port;
    private final @Nullable String password;
    private final List<String> options;
    private volatile boolean running;
    private volatile boolean paused;

    TestRedis(RedisHost host, int port, List<String> options) {
        this.host = host;
        this.port = port;
        int passwordOption = options.indexOf("--requirepass");
        this.password = passwordOption < 0 ? null : options.get(passwordOption + 1);
        this.options = options;
        host.shell("mkdir " + port);
        launch();
    }

    /** Starts one, with any further command-line options, such as {@code "--maxmemory", "2mb"}. */
    public static TestRedis start(String... options) {
        int port = Ports.free();
        return new TestRedis(RedisHost.open(List.of(port)), port, List.of(options));
    }

    public static TestRedis startWithPassword(String password) {
        return start("--requirepass", password);
    }

    public String host() {
        return Ports.HOST;
    }

    public int port() {
        return port;
    }

    public String address() {
        return host() + ":" + port;
    }

    /** The Spring properties that point a service at this Redis. */
    public Map<String, String> settings() {
        var settings = new HashMap<>(Map.of("spring.data.redis.host", host(), "spring.data.redis.port", "" + port));
        if (password != null) {
            settings.put("spring.data.redis.password", password);
        }
        return settings;
    }

    /** Runs any command. The reply is a String, a Long, a List of these or null; an error is an {@link ErrorReply}. */
    public @Nullable Object command(Object... command) {
        return Resp.call(port, password, command);
    }

    public String text(Object... command) {
        return Objects.requireNonNull(command(command), "Redis answered nil").toString();
    }

    public long number(Object... command) {
        return Long.parseLong(text(command));
    }

    public List<String> list(Object... command) {
        List<?> reply = (List<?>) Objects.requireNonNull(command(command), "Redis answered nil");
        return reply.stream().map(String::valueOf).toList();
    }

    /** One field of {@code INFO}, or an empty text if there is none of that name. */
    public String info(String field) {
        return text("INFO", "everything")
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .map(line -> line.substring(field.length() + 1))
                .findFirst()
                .orElse("");
    }

    /** The processor time that it has used since its latest start. */
    public Duration cpuTime() {
        double seconds = Double.parseDouble(info("used_cpu_sys")) + Double.parseDouble(info("used_cpu_user"));
        return Duration.ofNanos(Math.round(seconds * 1e9));
    }

    /** Runs a script where Redis runs, and so where {@code redis-cli} is. Any exit code but 0 fails the test. */
    public void shell(String script) {
        host.shell(script);
    }

    public void empty() {
        command("FLUSHALL");
    }

    /** Leaves it no memory, so that it refuses writes until {@link #makeRoom}. */
    public void fill() {
        command("CONFIG", "SET", "maxmemory", 1);
    }

    public void makeRoom() {
        command("CONFIG", "SET", "maxmemory", 0);
    }

    /** Freezes the process: its connections stay open and silent. */
    public void pause() {
        paused = true;
        host.signal(port, "STOP");
    }

    public void resume() {
        host.signal(port, "CONT");
        paused = false;
    }

    /** SIGKILL. What it acknowledged is in its files. */
    public void kill() {
        if (running) {
            running = false;
            host.signal(port, "KILL");
            host.awaitExit(port);
        }
    }

    /** Kills it if it runs, and starts it again with its data. */
    public void restart() {
        kill();
        launch();
    }

    /** Kills it if it runs, and starts it again with no data. */
    public void restartEmpty() {
        killAndErase();
        launch();
    }

    /** A copy of all its data, in the RDB format. */
    public byte[] snapshot() {
        command("SAVE");
        return host.read(port + "/dump.rdb");
    }

    /** Kills it if it runs, and starts it again with nothing but a {@link #snapshot}. */
    public void restore(byte[] snapshot) {
        killAndErase();
        // With AOF on, Redis ignores dump.rdb; but an append-only file may begin with a snapshot.
        host.write(port + "/appendonly.aof", snapshot);
        launch();
    }

    @Override
    public void close() {
        running = false;
        host.close();
    }

    @Override
    public String toString() {
        return "Redis at " + address();
    }

    boolean answers() {
        return running && !paused;
    }

    @Nullable
    String password() {
        return password;
    }

    private void killAndErase() {
        kill();
        host.shell("rm -rf " + port + "/*");
    }

    void launch(String... moreOptions) {
        List<String> arguments = new ArrayList<>(List.of("--port", "" + port, "--dir", "" + port, "--save", ""));
        arguments.addAll(List.of("--appendonly", "yes", "--maxmemory-policy", "noeviction"));
        arguments.addAll(options);
        arguments.addAll(List.of(moreOptions));
        host.launch(port, arguments);
        running = true;
        paused = false;
        Wait.until(
                () -> "Redis to start:\n" + host.log(port),
                Wait.PATIENCE,
                () -> info("loading").equals("0"));
    }
}
