package dev.shardwire.bench.nats;

import dev.shardwire.bench.load.Loop;
import dev.shardwire.bench.measure.Processes;
import dev.shardwire.bench.measure.Servers;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Project;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One {@code nats-server}, with JetStream at hand and a WebSocket port that does not compress. */
public final class Nats implements Servers {
    private final Path folder = Project.newFolder("nats");
    private final int port = Ports.free();
    private final int tcpPort = Ports.free();
    private final Child server;

    public Nats() {
        String configuration = """
                listen: "%1$s:%2$d"
                jetstream { store_dir: "." }
                websocket { listen: "%1$s:%3$d", no_tls: true }
                """.formatted(Ports.HOST, tcpPort, port);
        try {
            Files.writeString(folder.resolve("nats.conf"), configuration);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        var command = new ProcessBuilder("nats-server", "--config", "nats.conf").directory(folder.toFile());
        server = Processes.start("nats", command, child -> child.log().contains("Server is ready"));
    }

    public NatsSocket connect(Loop loop) {
        return new NatsSocket(loop, port);
    }

    /** For its own clients, which use its protocol over TCP. */
    public String url() {
        return "nats://" + Ports.HOST + ":" + tcpPort;
    }

    @Override
    public List<String> versions() {
        return List.of("NATS " + Processes.find("Version: +(\\S+)", server.log()));
    }

    @Override
    public Map<String, Long> pids() {
        return Map.of("nats-server", server.pid());
    }

    @Override
    public void close() {
        server.close();
        Project.delete(folder);
    }
}
