package dev.shardwire.system.deploy;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Service;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** Runs the jars with the settings of docker-compose.yml; one of them from the replayed image, as all are alike. */
class ComposeIT {
    private static final Jar FROM_IMAGE = Jar.GATEWAY;
    private static final JsonNode SERVICES =
            YamlFile.read("docker-compose.yml").get(0).get("services");

    @AutoClose
    private static Image image;

    @AutoClose
    private static LoopbackNetwork network;

    @BeforeAll
    static void composeUp() throws IOException {
        image = Image.build(FROM_IMAGE);
        network = new LoopbackNetwork("redis:6379", YamlFile.texts(SERVICES.at("/redis/command")));
        for (Jar jar : Jar.values()) {
            network.declare(jar.module() + ":" + environment(jar).get("SERVER_PORT"), jar);
            network.declare("localhost:" + environment(jar).get("SERVER_PORT"), jar);
        }
        // Without this, a JVM that cannot use the image's archive would start without it.
        network.service(FROM_IMAGE).env("JAVA_TOOL_OPTIONS", "-Xshare:on");
        for (Jar jar : Jar.values()) {
            network.launch(jar, jar == FROM_IMAGE ? image.entrypoint() : jar.command(List.of()), environment(jar));
        }
        for (Jar jar : Jar.values()) {
            network.service(jar).awaitHealthy();
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachServiceBuildsItsOwnJarAndIsPublishedOnLoopbackOnly(Jar jar) {
        JsonNode service = SERVICES.get(jar.module());
        String port = environment(jar).get("SERVER_PORT");

        assertThat(service.at("/build/args/SERVICE").asString()).isEqualTo(jar.module());
        assertThat(YamlFile.texts(service.get("ports")))
                .contains("127.0.0.1:${%s_PORT:-%s}:%s".formatted(jar, port, port))
                .allMatch(published -> published.startsWith("127.0.0.1:"));
    }

    @Test
    void dnsIsPublishedOverUdpAndTcp() {
        String published =
                "127.0.0.1:${DNS_PORT:-8600}:" + environment(Jar.NAMING).get("SHARDWIRE_DNS_PORT");

        assertThat(YamlFile.texts(SERVICES.at("/naming-service/ports"))).contains(published, published + "/udp");
        assertThat(network.service(Jar.NAMING).log()).contains("DNS listens on");
    }

    @ParameterizedTest
    @EnumSource
    void eachServiceAnswersToItsOwnNameAndNoForeignOne(Jar jar) {
        Http http = network.service(jar).http();
        String host = jar.module() + ":" + environment(jar).get("SERVER_PORT");

        http.header("Host", host).get("/actuator/prometheus").expect(200);
        http.header("Host", "elsewhere.example").get("/actuator/prometheus").expect(403);
    }

    @Test
    void theConsolesLinkToThePublishedPorts() {
        JsonNode links =
                network.service(Jar.BUS).http().get("/console/links.json").json();

        assertThat(Jar.values())
                .allMatch(jar -> links.path(jar.name().toLowerCase(Locale.ROOT))
                        .asString()
                        .equals(network.service(jar).url()));
    }

    @Test
    void theServicesFindEachOther() {
        network.awaitRegistered(network.service(Jar.NAMING).http());
    }

    @Test
    void redisIsPrivateDurableAndPassesItsHealthCheck() {
        JsonNode redis = SERVICES.get("redis");
        assertThat(redis.has("ports")).isFalse();
        assertThat(YamlFile.texts(redis.get("volumes"))).containsExactly("redis-data:/data");
        assertThat(YamlFile.texts(redis.get("command"))).containsSequence("--appendonly", "yes");

        String check = String.join(" ", YamlFile.texts(redis.at("/healthcheck/test")));
        network.redis()
                .shell(check.replace(
                        "CMD redis-cli", "redis-cli -p " + network.redis().port()));
    }

    @Test
    void theImagesHealthCheckPassesOnlyWhereAServiceAnswers() {
        for (Jar jar : Jar.values()) {
            checkHealth(network.service(jar).port());
        }
        assertThatThrownBy(() -> checkHealth(Ports.free())).hasMessageContaining("exited with 1");
    }

    @Test
    void theImagesCommandWorksInAServicesContainer() {
        var exec = new ProcessBuilder(image.program("shardwire"), "peers", "--json");
        exec.environment().keySet().removeIf(name -> name.startsWith("SHARDWIRE_"));
        exec.environment().putAll(Dockerfile.environment());
        environment(Jar.BUS).forEach((name, value) -> exec.environment().put(name, network.onLoopback(value)));

        assertThat(environment(Jar.BUS))
                .containsEntry("SHARDWIRE_BUS_URLS", "http://bus-router:8082")
                .containsEntry("SHARDWIRE_GATEWAY_URLS", "http://p2p-gateway:8083");
        // With standard error, where the JVM would announce the service's flags.
        assertThat(Child.run("exec", exec)).isEqualTo("[]\n");
    }

    @Test
    void theImageAloneRefusesToServeANetworkWithoutAKey() {
        try (Service service = Service.of(FROM_IMAGE)) {
            Dockerfile.environment().forEach(service::env);
            service.env("SERVER_PORT", service.port()).launch(FROM_IMAGE.command(List.of()));

            assertThat(service.awaitExit()).isNotZero();
            assertThat(service.log()).contains("shardwire.auth.secret");
        }
    }

    @Test
    void theImageRunsAsANumberedUserAndIsBuiltFromSourcesOnly() {
        assertThat(Dockerfile.all("USER")).singleElement().asString().matches("[1-9]\\d*:[1-9]\\d*");
        for (Jar jar : Jar.values()) {
            assertThat(image.context().resolve(jar.module() + "/src/main/resources/application.properties"))
                    .exists();
            assertThat(image.context().resolve(jar.module() + "/target")).doesNotExist();
        }
        assertThat(image.context().resolve(".git")).doesNotExist();
    }

    @Test
    void theStepThatStartsTheServiceHasNoNetwork() {
        assertThat(Dockerfile.all("RUN"))
                .filteredOn(step -> step.contains("archive-classes.sh"))
                .singleElement()
                .asString()
                .startsWith("--network=none ");
    }

    @Test
    void theDemoPassesTwiceInARowAndSparesAUsersOwnTree() {
        Http bus = network.service(Jar.BUS).http();
        assertThat(Child.run("demo", Dev.command(network.devSettings(), "demo")))
                .contains("/A/B/D hears demo.hello from /A/E/G, once.");

        bus.post("/v1/buses", Map.of("path", "/A")).expect(201);
        Child.run("demo", Dev.command(network.devSettings(), "demo"));

        assertThat(bus.get("/v1/buses").json().findValuesAsString("path")).containsExactly("/A");
    }

    private static void checkHealth(int port) {
        var check = new ProcessBuilder(image.healthCheck());
        check.environment().put("SERVER_PORT", "" + port);
        Child.run("health-check", check);
    }

    private static Map<String, String> environment(Jar jar) {
        return SERVICES.get(jar.module())
                .get("environment")
                .propertyStream()
                .collect(toMap(
                        Map.Entry::getKey,
                        setting -> withDefaults(setting.getValue().stringValue())));
    }

    private static String withDefaults(String value) {
        return value.replaceAll("\\$\\{\\w+:-([^}]*)}", "$1");
    }
}
