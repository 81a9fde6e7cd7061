package dev.shardwire.system.operations;

import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Project;
import dev.shardwire.testkit.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A real Prometheus on loopback with the shipped files, changed only in the naming URL and the intervals. */
final class Prometheus implements AutoCloseable {
    static final Path SHIPPED = Project.root().resolve("monitoring");

    private final Path folder = Project.newFolder("prometheus");
    private final String address = Ports.HOST + ":" + Ports.free();
    private final Child process;

    Prometheus(Service naming, String token) throws IOException {
        Files.writeString(
                folder.resolve("prometheus.yml"),
                Files.readString(SHIPPED.resolve("prometheus.yml"))
                        .replace("http://localhost:8081", naming.url())
                        .replace("_interval: 15s", "_interval: 1s"));
        Files.copy(SHIPPED.resolve("alerts.yml"), folder.resolve("alerts.yml"));
        Files.writeString(folder.resolve("scrape-token"), token + "\n");
        var command = new ProcessBuilder(
                "prometheus",
                "--config.file=prometheus.yml",
                "--storage.tsdb.path=data",
                "--web.listen-address=" + address);
        process = Child.start("prometheus", command.directory(folder.toFile()));
    }

    /** The labels of each series that an expression yields now. */
    List<JsonNode> query(String expression) {
        return results(expression).map(series -> series.path("metric")).toList();
    }

    /** The value of each series that an expression yields now, leaving out those that are not a number. */
    List<Double> values(String expression) {
        return results(expression)
                .map(series -> series.path("value").path(1).asString())
                .filter(value -> !value.equals("NaN") && !value.endsWith("Inf"))
                .map(Double::valueOf)
                .toList();
    }

    List<JsonNode> rules() {
        return get("rules").path("groups").path(0).path("rules").valueStream().toList();
    }

    @Override
    public void close() {
        process.close();
        Project.delete(folder);
    }

    private Stream<JsonNode> results(String expression) {
        return get("query?query=" + Http.escape(expression)).path("result").valueStream();
    }

    private JsonNode get(String path) {
        return Http.at("http://" + address)
                .get("/api/v1/" + path)
                .expect(200)
                .json()
                .path("data");
    }
}
