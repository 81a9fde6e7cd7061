package dev.shardwire.bench.ours;

import dev.shardwire.bench.measure.Processes;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Project;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A fresh standalone Redis with the shipped settings. */
public final class OneRedis implements RedisServers {
    private final Path folder = Project.newFolder("redis");
    private final int port = Ports.free();
    private final Child process;

    public OneRedis() {
        List<String> command = new ArrayList<>(Shipped.read().redisCommand());
        command.addAll(List.of("--bind", Ports.HOST, "--port", "" + port, "--dir", "" + folder));
        process = Processes.start(
                "redis", new ProcessBuilder(command), child -> child.log().contains("Ready to accept"));
    }

    /** The reply as text, which is empty for nil. */
    public String ask(String... command) {
        var cli = new ProcessBuilder("redis-cli", "-e", "-h", Ports.HOST, "-p", "" + port);
        cli.command().addAll(List.of(command));
        return Child.run("redis-cli", cli).strip();
    }

    @Override
    public Map<String, String> settings() {
        return Map.of("spring.data.redis.port", "" + port);
    }

    @Override
    public Map<String, Long> pids() {
        return Map.of("redis", process.pid());
    }

    @Override
    public void close() {
        process.close();
        Project.delete(folder);
    }
}
