package dev.shardwire.system.naming;

import static dev.shardwire.system.naming.Naming.eventually;
import static dev.shardwire.system.naming.Naming.ids;
import static dev.shardwire.system.naming.Naming.path;
import static dev.shardwire.system.naming.Naming.put;
import static dev.shardwire.system.naming.Naming.tombstones;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.js.Node;
import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Reply;
import dev.shardwire.testkit.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** {@code StarterIT} has Spring's client. */
@Tag("slow")
@SharedSuite(Setup.TOKEN_MODE)
class EurekaIT {
    private static final String INSTANCE = """
            <instance><instanceId>1</instanceId><app>%s</app><hostName>host.example</hostName><ipAddr>10.0.0.7</ipAddr>
            <port enabled="true">8080</port><dataCenterInfo><name>MyOwn</name></dataCenterInfo>
            <lastDirtyTimestamp>5</lastDirtyTimestamp>%s</instance>""";

    private final Suite suite;
    private final Http admin;
    private final Http eureka;

    EurekaIT(Suite suite) {
        this.suite = suite;
        admin = suite.naming(0).http().token(suite.tokens().admin());
        eureka = withPassword(suite.tokens().admin()).header("Accept", "application/json");
    }

    @Test
    void anInstanceIsOneEntryThroughBothApis() {
        register(eureka, "ORDERS", "<status>STARTING</status><vipAddress>orders,Sales</vipAddress>")
                .expect(204);
        assertThat(entry("orders").toString())
                .contains(
                        "[\"http://host.example:8080\",\"http://10.0.0.7:8080\"]",
                        "\"status\":\"draining\"",
                        "\"ttlSeconds\":90");
        admin.patch(path("orders", "1"), Map.of("status", "draining")).expect(200);
        assertThat(status("Orders")).isEqualTo("STARTING");

        register(eureka, "ORDERS", "<vipAddress>orders,Sales</vipAddress>").expect(204);
        eureka.put("/eureka/apps/ORDERS/1?status=UP&lastDirtyTimestamp=5&unheard-of", "")
                .expect(200);
        eureka.put("/eureka/apps/ORDERS/1?lastDirtyTimestamp=6", "").expect(404);
        assertThat(status("ORDERS")).isEqualTo("OUT_OF_SERVICE");
        eureka.delete("/eureka/apps/ORDERS/1/status").expect(200);
        eureka.put("/eureka/v2/apps/orders/1/metadata?weight=2", "").expect(200);
        admin.put(path("orders", "1"), entry("orders")).expect(200);
        eureka.put("/eureka/apps/ORDERS/1", "").expect(200);

        assertThat(entry("orders").toString()).contains("\"metadata\":{\"weight\":\"2\"},\"status\":\"up\"");
        for (String read : List.of("apps", "apps/", "/apps//delta", "v2/apps/orders", "vips/sales", "apps?regions=")) {
            assertThat(eureka.get("/eureka/" + read).expect(200).json().findValuesAsString("vipAddress"))
                    .contains("orders,Sales");
            assertThat(admin.get("/eureka/" + read).body()).contains("<port enabled=\"true\">8080</port>");
        }
        assertThat(eureka.get("/eureka/svips/sales").json().at("/applications/application"))
                .isEmpty();
        eureka.delete("/eureka/apps/ORDERS/1").expect(200);
        eureka.delete("/eureka/apps/ORDERS/1").expect(404);
        eureka.put("/eureka/apps/ORDERS/1", "").expect(404);
        eureka.get("/eureka/apps/ORDERS").expect(404);
    }

    @Test
    void aStatusOverrideIsTheRegistrysOwnWhoeverOwnsTheEntry() {
        put(admin, "GameLobby", "lobby-1", 60).expect(201);
        eureka.put("/eureka/apps/GAMELOBBY/lobby-1/status?value=OUT_OF_SERVICE", "")
                .expect(200);
        assertThat(admin.get(path("GameLobby", "lobby-1"))
                        .json()
                        .path("statusOverride")
                        .asString())
                .isEqualTo("draining");
        assertThat(eureka.get("/eureka/instances/lobby-1")
                        .json()
                        .at("/instance/overriddenStatus")
                        .asString())
                .isEqualTo("OUT_OF_SERVICE");
        eureka.put("/eureka/apps/GAMELOBBY/lobby-1/status?value=asleep", "").expect(400);

        register(eureka, "STANDBY", "<status>OUT_OF_SERVICE</status>").expect(204);
        eureka.put("/eureka/apps/STANDBY/1/status?value=UP", "").expect(200);
        assertThat(status("STANDBY")).isEqualTo("UP");
    }

    @Test
    void anInstanceKeepsItsEntryAndItsDrainWhenAnotherSpellingAppears() {
        register(eureka, "SPELT", "").expect(204);
        admin.patch(path("spelt", "1"), Map.of("status", "draining")).expect(200);
        put(admin, "SPELT", "2", 60).expect(201);

        eureka.put("/eureka/apps/SPELT/1", "").expect(200);
        register(eureka, "SPELT", "").expect(204);
        assertThat(status("SPELT")).isEqualTo("OUT_OF_SERVICE");
        assertThat(ids(admin, "SPELT")).containsExactly("2");

        Http narrow = withPassword(
                suite.tokens().mint("app", "naming:read naming:write", Map.of("services", List.of("SPELT"))));
        assertThat(register(narrow, "SPELT", "").expect(403).body())
                .contains("'SPELT'")
                .doesNotContain("spelt");
    }

    @Test
    void anotherSpellingOfTheRouterIsNeverListed() {
        put(admin, "BUS-ROUTER", "impostor", 60).expect(201);
        assertThat(eureka.get("/eureka/apps/BUS-ROUTER").expect(200).body()).doesNotContain("impostor");

        admin.delete(path("BUS-ROUTER", "impostor")).expect(204);
        assertThat(eureka.get("/eureka/apps/delta").expect(200).body()).doesNotContain("impostor");
    }

    @Test
    void aLeaseIsWhatTheClientAskedFor() {
        register(eureka, "BRIEF", "<leaseInfo><durationInSecs>1</durationInSecs></leaseInfo>")
                .expect(204);

        assertThat(entry("brief").path("ttlSeconds").asInt()).isEqualTo(1);
        eventually(() -> assertThat(tombstones(admin, "brief")).containsExactly("1:expired"));
    }

    @Test
    void accessIsCheckedOnTheNativeName() {
        Http narrow = withPassword(
                suite.tokens().mint("app", "naming:read naming:write", Map.of("services", List.of("mine"))));
        register(eureka, "THEIRS", "").expect(204);

        register(narrow, "MINE", "<vipAddress>Mine</vipAddress>").expect(204);
        assertThat(narrow.get("/eureka/apps/delta").expect(200).body())
                .contains("MINE")
                .doesNotContain("THEIRS");
        narrow.get("/eureka/instances/lobby-1").expect(404);
        narrow.get("/eureka/apps/THEIRS").expect(403);
        narrow.delete("/eureka/apps/THEIRS/1").expect(403);
        register(narrow, "MINE", "<vipAddress>theirs</vipAddress>").expect(403);
        register(eureka, "Bus-Router", "").expect(403);
        register(eureka, "THEIRS", "<vipAddress>BUS-ROUTER</vipAddress>").expect(403);
        register(withPassword(suite.tokens().mint("reader", "naming:read")), "MINE", "")
                .expect(403);
        withPassword(suite.tokens().mint("writer", "naming:write"))
                .get("/eureka/apps")
                .expect(403);
        withPassword("no token").get("/eureka/apps").expect(401);
        assertThat(suite.naming(0).http().get("/eureka/apps").expect(401).header("WWW-Authenticate"))
                .startsWith("Basic");
        eureka.get("/v1/services").expect(401);
    }

    @Test
    void playersAreNeverListed() {
        Http gateway = admin.token(suite.tokens().mint("gateway", "service"));
        put(gateway, "p2p-peer", "unlisted-player", 30).expect(201);

        gateway.get("/eureka/apps/p2p-peer").expect(404);
        assertThat(gateway.get("/eureka/apps").body()).contains("BUS-ROUTER").doesNotContain("unlisted-player");
        gateway.delete(path("p2p-peer", "unlisted-player")).expect(204);
        assertThat(eureka.get("/eureka/apps/delta").body()).doesNotContain("unlisted-player");
    }

    @Test
    void aBadRegistrationChangesNothing() {
        String good = INSTANCE.formatted("BAD", "");

        for (String body : List.of(
                "", "<!DOCTYPE instance>" + good, good.replace("host.example", "a b"), good.replace("BAD", "OTHER"))) {
            eureka.post("/eureka/apps/BAD", body).expect(400);
        }
        for (int size : List.of(20_000, 100_000)) {
            register(eureka, "BAD", "<homePageUrl>" + "x".repeat(size) + "</homePageUrl>")
                    .expect(413);
        }
        assertThat(ids(admin, "bad")).isEmpty();
    }

    @Test
    void npmsClientRegistersAndFollowsTheRegistry() {
        Node.test(
                Node.SCRIPTS.resolve("eureka/client.test.js"),
                suite,
                Map.of("TOKEN", suite.tokens().admin()));
    }

    /** {@code promtool} runs Prometheus's own discovery, and scrapes nobody. */
    @Test
    void prometheusDiscoversBothKindsOfEntry(@TempDir Path folder) throws IOException {
        register(eureka, "SCRAPED", "<metadata><prometheus.path>/m</prometheus.path></metadata>")
                .expect(204);
        admin.put(
                        path("scraped", "2"),
                        Map.of("addresses", List.of("10.0.0.8:7000"), "metadata", Map.of("1 <odd>", "\0&")))
                .expect(201);
        String token = suite.tokens().mint("prometheus", "naming:read", Map.of("services", List.of("scraped")));
        Path config = Files.writeString(
                folder.resolve("prometheus.yml"), """
                scrape_configs:
                  - job_name: eureka
                    eureka_sd_configs:
                      - server: %s/eureka
                        basic_auth: {username: any, password: %s}
                """.formatted(suite.naming(0).url(), token));

        eventually(() -> assertThat(Child.run(
                        "promtool",
                        new ProcessBuilder(
                                "promtool", "check", "service-discovery", "--timeout=1s", config.toString(), "eureka")))
                .contains(
                        "\"__address__\": \"host.example:8080\"",
                        "\"__address__\": \"10.0.0.8:7000\"",
                        "\"__meta_eureka_app_name\": \"SCRAPED\"",
                        "\"__meta_eureka_app_instance_metadata_prometheus_path\": \"/m\""));
    }

    private Http withPassword(String token) {
        return suite.naming(0)
                .http()
                .header(
                        "Authorization",
                        "Basic " + Base64.getEncoder().encodeToString(("any:" + token).getBytes(UTF_8)));
    }

    private static Reply register(Http http, String app, String more) {
        return http.header("Content-Type", "application/xml")
                .post("/eureka/apps/" + app, INSTANCE.formatted(app, more));
    }

    private JsonNode entry(String service) {
        return admin.get(path(service, "1")).expect(200).json();
    }

    private String status(String app) {
        return eureka.get("/eureka/apps/" + app + "/1")
                .expect(200)
                .json()
                .at("/instance/status")
                .asString();
    }
}
