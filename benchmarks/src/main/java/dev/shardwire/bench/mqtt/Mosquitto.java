package dev.shardwire.bench.mqtt;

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

/** One {@code mosquitto}, with limits that are too high to drop or hold back a message. */
final class Mosquitto implements Servers {
    private final Path folder = Project.newFolder("mosquitto");
    private final int port = Ports.free();
    private final Child server;

    Mosquitto(boolean persistence) {
        // It writes each packet by itself, so Nagle's algorithm is its only batching. Started as root without a user,
        // it
        // would become one who cannot write to the folder. A queue limit of 0 makes some versions drop all of QoS 0.
        String configuration = """
                listener %d %s
                allow_anonymous true
                user %s
                persistence %b
                set_tcp_nodelay false
                max_inflight_messages 65535
                max_queued_messages 10000000
                sys_interval 0
                """.formatted(port, Ports.HOST, System.getProperty("user.name"), persistence);
        try {
            Files.writeString(folder.resolve("mosquitto.conf"), configuration);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        var command = new ProcessBuilder("mosquitto", "-c", "mosquitto.conf").directory(folder.toFile());
        server = Processes.start("mosquitto", command, child -> child.log().contains(" running\n"));
    }

    int port() {
        return port;
    }

    @Override
    public Map<String, Long> pids() {
        return Map.of("mosquitto", server.pid());
    }

    @Override
    public List<String> versions() {
        return List.of("Mosquitto " + Processes.find("version (\\S+) running", server.log()));
    }

    @Override
    public void close() {
        server.close();
        Project.delete(folder);
    }
}
