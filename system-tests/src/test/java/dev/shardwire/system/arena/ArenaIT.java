package dev.shardwire.system.arena;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.system.js.Node;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Project;
import dev.shardwire.testkit.Suite;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The example game as {@code ./dev example} runs it, played by two players in a real Chromium. */
class ArenaIT {
    private final int lobbyPort = Ports.free();
    private final String lobbyUrl = "http://" + Ports.HOST + ":" + lobbyPort;
    private final String operatorKey = UUID.randomUUID().toString();

    @Test
    void twoPlayersPlayThroughAKilledZoneAndABan() {
        try (Suite suite = Suite.of(1, 1, 1).tokenMode()) {
            suite.gateway(0).set("shardwire.auth.allowed-origins", lobbyUrl);
            suite.start().awaitRegistered();
            try (Child lobby = startLobby(suite);
                    Child first = startZone(suite, "zone-1");
                    Child second = startZone(suite, "zone-2")) {
                awaitLine(lobby, "Started Lobby");
                List.of(first, second).forEach(zone -> awaitLine(zone, "is open."));

                Node.test(
                        Node.SCRIPTS.resolve("arena/arena.test.js"),
                        suite,
                        Map.of("LOBBY_URL", lobbyUrl, "OPERATOR_KEY", operatorKey, "ZONE_1_PID", "" + first.pid()));

                assertThat(List.of(lobby, first, second))
                        .allSatisfy(server -> assertThat(server.log()).doesNotContain("ERROR"));
            }
        }
    }

    private Child startLobby(Suite suite) {
        ProcessBuilder command = java(
                "lobby",
                "--server.port=" + lobbyPort,
                "--shardwire.naming.urls=" + suite.naming(0).url(),
                "--arena.gateway-url=" + suite.gateway(0).url());
        command.environment().put("SHARDWIRE_AUTH_SECRET", suite.tokens().secret());
        command.environment().put("ARENA_OPERATOR_KEY", operatorKey);
        return Child.start("arena-lobby", command);
    }

    private static Child startZone(Suite suite, String name) {
        String token = suite.tokens()
                .mint(
                        name,
                        "naming:read naming:write bus:admin bus:subscribe bus:publish",
                        Map.of("services", List.of("zone", "bus-router"), "buses", List.of("/arena")));
        ProcessBuilder command = java("zone", name, suite.naming(0).url());
        command.environment().put("ARENA_TOKEN", token);
        return Child.start("arena-" + name, command);
    }

    private static ProcessBuilder java(String module, String... arguments) {
        Path jar = Project.root().resolve("examples/arena/%s/target/arena-%<s.jar".formatted(module));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        var command =
                new ProcessBuilder(java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms128m", "-jar", "" + jar);
        command.command().addAll(List.of(arguments));
        return command;
    }

    private static void awaitLine(Child server, String line) {
        await().atMost(90, SECONDS)
                .until(() -> !server.isAlive() || server.log().contains(line));
        assertThat(server.log()).contains(line);
    }
}
