package dev.shardwire.system.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.system.js.Node;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Suite;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The three consoles and Swagger UI, in real browsers. Each access mode does every job, on one of the two screens. */
class ConsolesIT {
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    @Test
    void underAPathPrefixEachDoesItsJobsAlsoThroughARestart() throws IOException {
        try (Suite suite = Suite.of(1, 1, 1)
                        .set(links("/naming/", "/bus/", "/gateway/"))
                        .start()
                        .awaitRegistered();
                Nginx nginx = new Nginx(suite)) {
            Map<String, String> throughNginx = Map.of(
                    "NAMING_URL", nginx.url() + "/naming",
                    "BUS_URL", nginx.url() + "/bus",
                    "GATEWAY_URL", nginx.url() + "/gateway",
                    "BARE_PROXY_URL", nginx.bareUrl());

            try (Child script = Node.start(Node.SCRIPTS.resolve("console/local-mode.test.js"), suite, throughNginx)) {
                await().atMost(PATIENCE)
                        .until(() -> !script.isAlive() || script.log().contains("Restart the router now."));
                suite.bus(0).restart();
                assertPasses(script);
            }
        }
    }

    @Test
    void inTokenModeEachAsksForATokenAndThenDoesItsJobs() throws IOException {
        try (Suite suite = Suite.of(1, 1, 1).tokenMode();
                Nginx nginx = new Nginx(suite)) {
            // A page of the naming service stands in for a game's own site.
            suite.gateway(0)
                    .set("shardwire.auth.allowed-origins", suite.naming(0).url());
            suite.set(links(
                            suite.naming(0).url() + "/",
                            suite.bus(0).url() + "/",
                            suite.gateway(0).url() + "/"))
                    .start()
                    .awaitRegistered();

            Map<String, String> environment = Map.of("ACCESS", "token", "PROXY_URL", nginx.url());
            try (Child script = Node.start(Node.SCRIPTS.resolve("console/token-mode.test.js"), suite, environment)) {
                assertPasses(script);
            }
        }
    }

    private static Map<String, String> links(String naming, String bus, String gateway) {
        return Map.of(
                "shardwire.consoles.naming", naming,
                "shardwire.consoles.bus", bus,
                "shardwire.consoles.gateway", gateway);
    }

    private static void assertPasses(Child script) {
        assertThat(script.awaitExit(PATIENCE)).withFailMessage(script::log).isZero();
    }
}
