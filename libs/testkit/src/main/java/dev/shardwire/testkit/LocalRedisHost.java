package dev.shardwire.testkit;

import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** Runs the {@code redis-server} on the PATH. */
final class LocalRedisHost implements RedisHost {
    private final Path folder = Project.newFolder("redis");
    private final Map<Integer, Child> servers = new ConcurrentHashMap<>();

    @Override
    public void launch(int port, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of("redis-server"));
        command.addAll(arguments);
        command.addAll(List.of("--bind", Ports.HOST));
        try {
            servers.put(port, Child.start("redis-" + port, new ProcessBuilder(command).directory(folder.toFile())));
        } catch (UncheckedIOException e) {
            throw new IllegalStateException("Tests need Docker or redis-server; ./dev test installs the latter", e);
        }
    }

    @Override
    public void signal(int port, String signal) {
        server(port).signal(signal);
    }

    @Override
    public void awaitExit(int port) {
        server(port).awaitExit(Wait.PATIENCE);
    }

    @Override
    public String log(int port) {
        return server(port).log();
    }

    @Override
    public void shell(String script) {
        Child.run("shell", new ProcessBuilder("sh", "-c", script).directory(folder.toFile()));
    }

    @Override
    public byte[] read(String path) {
        return Unchecked.get(() -> Files.readAllBytes(folder.resolve(path)));
    }

    @Override
    public void write(String path, byte[] content) {
        Unchecked.run(() -> Files.write(folder.resolve(path), content));
    }

    @Override
    public void close() {
        servers.values().forEach(Child::close);
        Project.delete(folder);
    }

    private Child server(int port) {
        return Objects.requireNonNull(servers.get(port));
    }
}
