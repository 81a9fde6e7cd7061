package dev.shardwire.system.starter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A naming service, a WebFlux shop and three MVC inventories that are built with the starter, and a billing application that has Eureka's client. */
final class Deployment implements AutoCloseable {
    final Suite suite = Suite.of(1, 0, 0).tokenMode();
    final Http naming = suite.naming(0).http().token(suite.tokens().admin());
    Application shop;

    /** The inventory that runs to the end. It has a management port, and a file of settings that may change. */
    Application survivor;

    Application killed;
    Application stopped;
    Application billing;

    private final List<Application> applications = new ArrayList<>();
    private final String token = suite.tokens()
            .mint(
                    "game",
                    "naming:read naming:write",
                    Map.of("services", List.of("shop", "inventory", "mail", "billing")));
    private final int managementPort = Ports.free();
    private Path survivorsSettings;

    /** Builds the applications in this folder, and waits until all of them are registered. */
    void start(Path folder) throws IOException {
        suite.start();
        UsersProject project = UsersProject.build(folder);
        shop = launch(project.jar("shop"));
        survivorsSettings =
                Files.writeString(folder.resolve("survivor.properties"), "shardwire.discovery.metadata.zone=eu");
        survivor = launch(
                project.jar("inventory"),
                "--spring.config.additional-location=file:" + survivorsSettings,
                "--management.server.port=" + managementPort,
                "--management.server.address=" + Ports.HOST,
                "--management.server.base-path=/ops",
                "--management.endpoints.access.default=unrestricted",
                "--management.endpoints.web.exposure.include=refresh,restart,pause,resume");
        killed = launch(project.jar("inventory"));
        stopped = launch(project.jar("inventory"));
        billing = launch(
                project.jar("billing"),
                "--eureka.client.service-url.defaultZone="
                        + suite.naming(0).url().replace("//", "//any:" + token + "@") + "/eureka");
        await().atMost(Duration.ofSeconds(90))
                .failFast(() ->
                        applications.forEach(each -> assertThat(each.process().isAlive())
                                .as(each.process()::log)
                                .isTrue()))
                .until(() -> status("shop", shop).equals("up")
                        && naming.get("/v1/services/billing?status=up")
                                        .json()
                                        .path("instances")
                                        .size()
                                == 1
                        && Stream.of(survivor, killed, stopped)
                                .allMatch(each -> status("inventory", each).equals("up")));
    }

    String managementAddress() {
        return Ports.HOST + ":" + managementPort;
    }

    /** Gives the survivor these settings under {@code shardwire.discovery}, in place of those that it had. */
    void refresh(String... settings) throws IOException {
        Files.write(
                survivorsSettings,
                Stream.of(settings)
                        .map(setting -> "shardwire.discovery." + setting)
                        .toList());
        actuate("refresh");
    }

    /** Calls one of the survivor's actuator endpoints. */
    void actuate(String endpoint) {
        Http.at("http://" + managementAddress())
                .post("/ops/actuator/" + endpoint, "{}")
                .expect(200);
    }

    /** The zone in an inventory's entry, or an empty text if there is no entry. */
    String zone(String id) {
        return entry("inventory", id)
                .map(entry -> entry.required("metadata").required("zone").asString())
                .orElse("");
    }

    /** The status of an instance's entry, or an empty text if there is no entry. */
    String status(String service, Application instance) {
        return entry(service, instance.id())
                .map(entry -> entry.required("status").asString())
                .orElse("");
    }

    /** Why an instance's entry was removed, or an empty text if it has no tombstone. */
    String tombstone(Application instance) {
        return naming.get("/v1/tombstones")
                .expect(200)
                .json()
                .path("tombstones")
                .valueStream()
                .filter(tombstone -> tombstone.path("id").asString().equals(instance.id()))
                .map(tombstone -> tombstone.path("reason").asString())
                .findAny()
                .orElse("");
    }

    @Override
    public void close() {
        applications.forEach(Application::close);
        suite.close();
    }

    private Optional<JsonNode> entry(String service, String id) {
        Reply reply = naming.get("/v1/services/" + service + "/instances/" + id);
        return reply.status() == 404
                ? Optional.empty()
                : Optional.of(reply.expect(200).json());
    }

    private Application launch(Path jar, String... arguments) {

        Application application = Application.launch(jar, suite.naming(0).url(), token, arguments);
        applications.add(application);
        return application;
    }
}
