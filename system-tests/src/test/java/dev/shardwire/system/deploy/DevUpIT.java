package dev.shardwire.system.deploy;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.system.mqtt.RawClient;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DevUpIT {
    @Test
    void theDemoPassesOnTheClusterThatUpStartsAndEverythingStopsWithIt() throws IOException {
        Path checkout = builtCheckout();
        int busPort = Ports.free();
        int dnsPort = Ports.free();
        int mqttPort = Ports.free();
        Map<String, String> environment = Map.of(
                "NAMING_PORT",
                "" + Ports.free(),
                "BUS_PORT",
                "" + busPort,
                "DNS_PORT",
                "" + dnsPort,
                "GATEWAY_PORT",
                "" + Ports.free(),
                "MQTT_PORT",
                "" + mqttPort,
                "DEV_REDIS_PORT",
                "" + Ports.freeRange(12),
                "JAVA_TOOL_OPTIONS",
                "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
                "PATH",
                checkout.resolve("bin") + ":" + System.getenv("PATH"));
        ProcessBuilder command = Dev.command(environment, "up", "--cluster");
        command.command().set(0, checkout.resolve("dev").toString());

        try (Child up = Child.startScript("up", command)) {
            await().atMost(150, SECONDS).until(() -> !up.isAlive() || up.log().contains("Shardwire is up."));
            assertThat(up.log()).contains("Shardwire is up.");

            assertThat(Child.run("demo", Dev.command(environment, "demo")))
                    .contains("Every result was as it should be.");
            assertThat(Http.at("http://" + Ports.HOST + ":" + busPort)
                            .get("/actuator/prometheus")
                            .body())
                    .contains("partition=\"15\"");

            var dig = new ProcessBuilder(
                    "dig", "-r", "@" + Ports.HOST, "-p", "" + dnsPort, "+short", "bus-router.service.shardwire", "SRV");
            assertThat(Child.run("dig", dig).strip()).isEqualTo("1 1 " + busPort + " 7f000001.addr.shardwire.");
            RawClient.assertRoundTrip(mqttPort, "");

            List<ProcessHandle> started =
                    ProcessHandle.of(up.pid()).orElseThrow().children().toList();
            up.signal("TERM");
            assertThat(up.awaitExit(Duration.ofSeconds(90))).isZero();
            assertThat(started).hasSizeGreaterThanOrEqualTo(9).noneMatch(ProcessHandle::isAlive);
        } finally {
            Project.delete(checkout.resolve(".dev/cluster"));
        }
    }

    /** Has the jars of this build, and a Maven that does nothing, so that no other test's jar is replaced. */
    private static Path builtCheckout() throws IOException {
        Path checkout = Project.newFolder("checkout");
        for (String name : List.of("dev", "scripts")) {
            Files.createSymbolicLink(checkout.resolve(name), Project.root().resolve(name));
        }
        for (Jar jar : Jar.values()) {
            Path target = Files.createDirectories(checkout.resolve(jar.module()).resolve("target"));
            Files.createSymbolicLink(target.resolve(jar.module() + ".jar"), jar.path());
        }
        Path maven = Files.createDirectory(checkout.resolve("bin")).resolve("mvn");
        assertThat(Files.writeString(maven, "#!/bin/sh\n").toFile().setExecutable(true))
                .isTrue();
        return checkout;
    }
}
