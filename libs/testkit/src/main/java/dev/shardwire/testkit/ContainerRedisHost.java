package dev.shardwire.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports.Binding;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.images.builder.Transferable;

/**
 * Runs servers inside one idle container, which outlives their restarts. Ports are published under their own
 * numbers, so the addresses that Sentinel hands out hold for the tests too.
 */
final class ContainerRedisHost implements RedisHost {
    private static final String IMAGE = "redis:7.4-alpine";
    private static final String FOLDER = "/scratch/";

    private final GenericContainer<?> container = new GenericContainer<>(IMAGE);

    ContainerRedisHost(List<Integer> ports) {
        List<PortBinding> bindings = ports.stream()
                .map(port -> new PortBinding(Binding.bindIpAndPort(Ports.HOST, port), ExposedPort.tcp(port)))
                .toList();
        container
                .withCommand("tail", "-f", "/dev/null")
                .withWorkingDirectory(FOLDER)
                .withCreateContainerCmdModifier(create -> {
                    create.withExposedPorts(ports.stream().map(ExposedPort::tcp).toList());
                    // The init process reaps killed servers, which would otherwise look alive.
                    Objects.requireNonNull(create.getHostConfig())
                            .withInit(true)
                            .withPortBindings(bindings);
                })
                .start();
    }

    /** Testcontainers takes seconds to give up, so it is asked only where there is a sign of an engine. */
    static boolean dockerAnswers() {
        String home = System.getProperty("user.home");
        boolean likely = System.getenv("DOCKER_HOST") != null
                || Stream.of(
                                "/var/run/docker.sock",
                                System.getenv("XDG_RUNTIME_DIR") + "/docker.sock",
                                home + "/.docker/run/docker.sock",
                                home + "/.docker/desktop/docker.sock",
                                home + "/.testcontainers.properties")
                        .anyMatch(path -> Files.exists(Path.of(path)));
        return likely && DockerClientFactory.instance().isDockerAvailable();
    }

    @Override
    public void launch(int port, List<String> arguments) {
        String script = "redis-server \"$@\" --protected-mode no >$0.log 2>&1 & echo $! >$0.pid";
        List<String> command = new ArrayList<>(List.of("sh", "-c", script, "" + port));
        command.addAll(arguments);
        exec(command.toArray(String[]::new));
    }

    @Override
    public void signal(int port, String signal) {
        shell("kill -%s $(cat %d.pid)".formatted(signal, port));
    }

    @Override
    public void awaitExit(int port) {
        shell("while kill -0 $(cat %d.pid); do sleep 0.02; done".formatted(port));
    }

    @Override
    public String log(int port) {
        return new String(read(port + ".log"), UTF_8);
    }

    @Override
    public void shell(String script) {
        exec("sh", "-c", script);
    }

    @Override
    public byte[] read(String path) {
        return container.copyFileFromContainer(FOLDER + path, InputStream::readAllBytes);
    }

    @Override
    public void write(String path, byte[] content) {
        container.copyFileToContainer(Transferable.of(content), FOLDER + path);
    }

    @Override
    public void close() {
        container.stop();
    }

    private void exec(String... command) {
        ExecResult result = Unchecked.get(() -> container.execInContainer(command));
        if (result.getExitCode() != 0) {
            throw new AssertionError(List.of(command) + " failed: " + result.getStderr());
        }
    }
}
