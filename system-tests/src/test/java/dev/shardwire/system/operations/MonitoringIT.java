package dev.shardwire.system.operations;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.system.docs.Page;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.FaultyProxy;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestJson;
import dev.shardwire.testkit.TestSocket;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;

/** One story, from a healthy suite to an outage. Every name that a user chooses in it holds the word "zebra". */
@TestMethodOrder(OrderAnnotation.class)
class MonitoringIT {
    /** {@code shardwire_default} is the compose network. */
    private static final String METRIC = "\\b(?:shardwire|jvm)_(?!default\\b)[a-z_]+";

    @AutoClose
    private static final Suite suite = Suite.of(1, 2, 1).tokenMode();

    @AutoClose
    private static final FaultyProxy secondRoutersLink =
            FaultyProxy.to(suite.redis().port());

    private static final String TOKEN = suite.tokens()
            .mint(
                    "zebra",
                    "naming:read naming:write bus:admin bus:publish bus:subscribe peer:admin metrics",
                    Map.of("buses", List.of("/zebra")));

    @AutoClose
    private static Prometheus prometheus;

    private final Service naming = suite.naming(0);
    private final Service bus = suite.bus(0);
    private final Service gateway = suite.gateway(0);

    @BeforeAll
    static void start() throws IOException {
        suite.bus(1).redis(secondRoutersLink);
        suite.start().awaitRegistered();
        prometheus = new Prometheus(suite.naming(0), suite.tokens().mint("prometheus", "naming:read metrics"));
    }

    @Test
    @Order(1)
    void healthyTrafficMovesTheMetersAndLogsNothing() {
        http(bus).post("/v1/buses", "{\"path\":\"/zebra\",\"bandwidth\":1}").expect(201);
        http(gateway).put("/v1/peers/zebra", "{}").expect(201);
        http(gateway).put("/v1/peers/slow-zebra", "{\"throttle\":\"wow\"}").expect(201);
        try (TestSocket member = http(gateway).socket("/v1/ws?peer=zebra-member")) {
            member.await("ready");
            member.ok(Map.of("type", "join", "bus", "/zebra"));
            // By now every service has reached those that it needs, whichever started first.
            Map<Service, String> logs = logs();

            useNaming();
            useBus();
            useGateway();

            assertThat(logs()).isEqualTo(logs);
        }
    }

    private void useNaming() {
        String instance = "/v1/services/zebra/instances/zebra-1";
        var cursor = http(naming).get("/v1/status").json();
        String delta = "/v1/changes?epoch=%s&revision=%s"
                .formatted(cursor.path("epoch").asString(), cursor.path("revision"));
        var entry = Map.of("addresses", List.of("zebra:1"), "metadata", Map.of("zebra", "zebra"));
        rises(naming, "shardwire_naming_entries", () -> http(naming).put(instance, entry));
        rises(naming, "shardwire_naming_tombstones", () -> http(naming).delete(instance));
        rises(naming, "shardwire_naming_syncs_total", () -> http(naming).get("/v1/changes"), "mode", "snapshot");
        rises(naming, "shardwire_naming_syncs_total", () -> http(naming).get(delta), "mode", "delta");
    }

    private void useBus() {
        double sockets = bus.metric("shardwire_sockets");
        try (TestSocket socket = http(bus).socket("/v1/ws")) {
            socket.ok(Map.of("type", "subscribe", "sub", "zebra", "bus", "/zebra", "pattern", "zebra"));
            assertThat(bus.metric("shardwire_sockets")).isEqualTo(sockets + 1);
            rises(bus, "shardwire_bus_deliveries_total", () -> publish("zebra", 0));
            rises(bus, "shardwire_bus_backlog_seconds", () -> publish("zebra", 300));
        }
        await().until(() -> bus.metric("shardwire_sockets") == sockets);
    }

    private void useGateway() {
        rises(gateway, "shardwire_gateway_deliveries_total", () -> send("zebra", "slow-zebra", "zebra", "BULK"));
        for (String priority : List.of("ALERT", "NORMAL", "BULK")) {
            Runnable pastTheBurst = () -> send("slow-zebra", "zebra", "z".repeat(100_000), priority);
            rises(gateway, "shardwire_gateway_queued_bytes", pastTheBurst, "priority", priority);
        }
    }

    @Test
    @Order(2)
    void dropsAreCountedAndNoLabelTakesAUsersText() {
        Runnable toNobody = () -> send("zebra", "absent-zebra", "zebra", "BULK");
        rises(gateway, "shardwire_dropped_total", toNobody, "reason", "peer-offline");
        assertThat(gateway.log()).containsPattern("Dropped .*peer-offline");
        try (TestSocket packets = http(gateway).socket("/v1/packets?peer=packet-zebra")) {
            packets.await("ready");
            byte[] firstOfSeveral = "\2\5zebra\1\1\1zebra".getBytes(ISO_8859_1);
            rises(gateway, "shardwire_gateway_open_bags", () -> packets.sendBinary(firstOfSeveral));
        }
        await().until(() -> gateway.metric("shardwire_gateway_open_bags") == 0);

        for (Service service : suite.services()) {
            http(service).get("/v1/zebra?zebra=zebra").expect(404);
            http(service).send("ZEBRA", "/actuator/zebra", "{}");
            service.http().token("zebra").get("/actuator/prometheus").expect(401);
            try (TestSocket socket = http(service).socket(service == gateway ? "/v1/ws?peer=zebra" : "/v1/ws")) {
                socket.request(Map.of("type", "zebra"));
            }
            assertThat(scrape(service)).doesNotContainIgnoringCase("zebra");
        }
    }

    @Test
    @Order(2)
    void aReplicaOnASlowLinkShowsItsLag() {
        secondRoutersLink.slowDown(1_000_000);
        await().until(() -> {
            publish("z".repeat(300_000), 0);
            return suite.bus(1).metric("shardwire_log_lag_entries") > 0;
        });
        secondRoutersLink.heal();
        await().until(() -> suite.bus(1).metric("shardwire_log_lag_entries") == 0);
    }

    @Test
    @Order(3)
    void prometheusFindsAndScrapesEveryReplica() {
        List<String> expected = suite.services().stream()
                .map(service -> service.jar().module() + " at " + service.url())
                .toList();
        await().ignoreExceptions()
                .untilAsserted(() -> assertThat(prometheus.query("up == 1"))
                        .map(labels -> labels.path("service").asString() + " at http://"
                                + labels.path("instance").asString())
                        .containsExactlyInAnyOrderElementsOf(expected));
        await().untilAsserted(() -> assertThat(prometheus.query("ALERTS")).isEmpty());
    }

    @Test
    @Order(4)
    void everyQueryOfTheDashboardHasData() throws IOException {
        JsonNode dashboard = TestJson.parse(Files.readString(Prometheus.SHIPPED.resolve("grafana-dashboard.json")));
        List<String> queries = dashboard.findValuesAsString("expr").stream()
                .map(query -> query.replace("$service", ".+").replace("$__rate_interval", "1m"))
                .toList();
        await().untilAsserted(() -> {
            // A percentile needs traffic between two scrapes.
            http(naming).put("/v1/services/zebra/instances/zebra-2", Map.of("addresses", List.of("zebra:1")));
            http(naming).delete("/v1/services/zebra/instances/zebra-2");
            publish("zebra", 0);
            send("zebra", "slow-zebra", "zebra", "NORMAL");
            assertThat(queries)
                    .isNotEmpty()
                    .allSatisfy(query ->
                            assertThat(prometheus.values(query)).as(query).isNotEmpty());
        });
    }

    @Test
    @Order(4)
    void requestsAreTimedUnderTheirPathTemplates() {
        Map<Service, String> calls = Map.of(
                naming, "method='PUT', uri='/v1/services/{service}/instances/{id}', status='201'",
                bus, "method='POST', uri='/v1/messages', status='202'",
                gateway, "method='PUT', uri='/v1/peers/{id}', status='201'");
        calls.forEach((service, call) -> {
            for (String labels : List.of(call, "uri='UNKNOWN', status='401'")) {
                String series = "http_server_requests_seconds_count{service='%s', %s} > 0"
                        .formatted(service.jar().module(), labels);
                await().alias(series).until(() -> !prometheus.query(series).isEmpty());
            }
        });
    }

    @Test
    @Order(5)
    void anOutageOfRedisIsOneLineAndAnAlert() {
        Map<Service, String> before = logs();
        suite.redis().kill();
        await().untilAsserted(() -> {
            http(naming).delete("/v1/services/zebra/instances/zebra-1").expect(503);
            http(bus).post("/v1/buses", "{\"path\":\"/zebra/away\"}").expect(503);
            http(gateway).put("/v1/peers/away", "{}").expect(503);
            assertThat(prometheus.query("ALERTS{alertname='ShardwireRedisUnavailable'}"))
                    .hasSameSizeAs(suite.services());
        });
        assertThat(suite.services())
                .allSatisfy(service -> assertThat(linesSince(before, service))
                        .singleElement()
                        .asString()
                        .contains("WARN", "Redis"));

        suite.redis().restart();
        for (Service service : suite.services()) {
            await().until(() -> service.metric("shardwire_epoch_changes_total") > 0);
            assertThat(service.awaitHealthy().metric("shardwire_redis_up")).isEqualTo(1);
        }
        gateway.awaitConnected();
    }

    @Test
    @Order(6)
    void everyMetricThatARuleOrAPageNamesExistsAndEveryMeterIsDocumented() throws IOException {
        String rules = Files.readString(Prometheus.SHIPPED.resolve("alerts.yml"));
        String pages = Page.all().stream().map(Page::text).collect(joining("\n"));
        await().untilAsserted(() -> {
            assertThat(find(METRIC + "(\\{[^}]*})?", rules))
                    .isNotEmpty()
                    .allMatch(selector -> !prometheus.query(selector).isEmpty(), "has a series");
            assertThat(find(METRIC, pages))
                    .allMatch(
                            name -> !prometheus
                                    .query(name + " or " + name + "_count")
                                    .isEmpty(),
                            "has a series");
        });
        for (Service service : suite.services()) {
            // A timer is documented once, not for each of its series.
            String meters = scrape(service).replaceAll("_seconds_(bucket|count|sum|max)\\b", "_seconds");
            assertThat(find("(?m)^shardwire_\\w+", meters)).isSubsetOf(find(METRIC, pages));
        }
        assertThat(prometheus.rules())
                .allMatch(rule -> rule.path("health").asString().equals("ok"))
                .map(rule -> rule.path("name").asString())
                .containsExactlyInAnyOrderElementsOf(find(
                        "Shardwire[A-Z]\\w+",
                        Page.named("docs/reference/meters.md").text()));
    }

    @Test
    @Order(7)
    void anOutageOfTheNamingServiceIsOneLine() {
        Map<Service, String> before = logs();
        naming.stop();
        await().during(2, SECONDS).untilAsserted(() -> {
            for (Jar jar : List.of(Jar.BUS, Jar.GATEWAY)) {
                assertThat(linesSince(before, suite.replicas(jar).get(0)))
                        .singleElement()
                        .asString()
                        .contains("WARN", "naming");
            }
        });
    }

    @Test
    void theRulesPassTheirOwnTests() throws IOException {
        var promtool = new ProcessBuilder("promtool", "test", "rules", "alerts.test.yml");
        assertThat(Child.run("promtool", promtool.directory(Prometheus.SHIPPED.toFile())))
                .contains("SUCCESS");
        assertThat(Files.readString(Prometheus.SHIPPED.resolve("alerts.test.yml")))
                .contains(find("Shardwire[A-Z]\\w+", Files.readString(Prometheus.SHIPPED.resolve("alerts.yml"))));
    }

    private void publish(String data, int size) {
        http(bus)
                .post("/v1/messages", Map.of("bus", "/zebra", "topic", "zebra", "data", data, "size", size))
                .expect(202);
    }

    private void send(String sender, String target, String data, String priority) {
        var message = Map.of("target", target, "prefix", "zebra", "data", data, "priority", priority);
        http(gateway).post("/v1/peers/" + sender + "/messages?wait=0", message);
    }

    private static void rises(Service service, String metric, Runnable cause, String... labels) {
        double before = service.metric(metric, labels);
        cause.run();
        await().alias(metric + List.of(labels) + " to rise").until(() -> service.metric(metric, labels) > before);
    }

    private static Http http(Service service) {
        return service.http().token(TOKEN);
    }

    private static String scrape(Service service) {
        return http(service).get("/actuator/prometheus").expect(200).body();
    }

    private static Map<Service, String> logs() {
        Map<Service, String> logs = new HashMap<>();
        suite.services().forEach(service -> logs.put(service, service.log()));
        return logs;
    }

    private static List<String> linesSince(Map<Service, String> logs, Service service) {
        return service.log().substring(logs.get(service).length()).lines().toList();
    }

    private static List<String> find(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .distinct()
                .toList();
    }

    private static ConditionFactory await() {
        return Awaitility.await()
                .pollDelay(0, SECONDS)
                .pollInterval(50, MILLISECONDS)
                .atMost(30, SECONDS);
    }
}
