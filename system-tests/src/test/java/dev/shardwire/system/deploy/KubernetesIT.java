package dev.shardwire.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.shardwire.system.mqtt.RawClient;
import dev.shardwire.testkit.Child;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Tokens;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;

/** Runs one pod of each manifest as a process, with the manifest's own settings and probes. */
@TestMethodOrder(OrderAnnotation.class)
class KubernetesIT {
    private static final Tokens TOKENS = Tokens.withRandomSecret();
    private static final Map<String, String> SECRETS = Map.of(
            "shardwire-secrets/auth-secret", TOKENS.secret(), "shardwire-secrets/redis-password", "a/redis+password=");
    private static final Map<String, String> REDIS_ENVIRONMENT = Manifests.environment("redis", "redis-pod", SECRETS);

    @AutoClose
    private static LoopbackNetwork network;

    @BeforeAll
    static void apply() {
        JsonNode redis = Manifests.container("redis");
        List<String> redisCommand = Stream.of("command", "args")
                .flatMap(part -> YamlFile.texts(redis.get(part)).stream())
                .map(word -> Manifests.expand(word, REDIS_ENVIRONMENT))
                .toList();
        network = new LoopbackNetwork(serviceAddress("redis", 6379), redisCommand);
        for (Jar jar : Jar.values()) {
            network.declare(serviceAddress(jar.module(), listeningPort(jar)), jar);
            network.declare(podIp(jar) + ":" + listeningPort(jar), jar);
        }
        for (Jar jar : Jar.values()) {
            network.launch(jar, jar.command(List.of()), environment(jar));
        }
        for (Jar jar : Jar.values()) {
            network.service(jar).awaitHealthy();
        }
    }

    @Test
    void podsRegisterUnderTheirOwnAddresses() {
        network.awaitRegistered(network.service(Jar.NAMING).http().token(TOKENS.admin()));
        for (Jar jar : Jar.values()) {
            assertThat(environment(jar).get("SHARDWIRE_ADVERTISED_URL")).contains(podIp(jar));
        }
    }

    @Test
    void everyServiceAsksForTokensAndRedisForItsPassword() {
        for (Jar jar : Jar.values()) {
            network.service(jar).http().get("/actuator/prometheus").expect(401);
        }
        probeRedis(REDIS_ENVIRONMENT.get("REDISCLI_AUTH"));
        assertThatThrownBy(() -> probeRedis("wrong")).hasMessageContaining("NOAUTH");
    }

    @Test
    void aTokenFromDevGrantsWhatItNamesAndNoMore() {
        String token = Child.run(
                        "token",
                        Dev.command(
                                Map.of("SHARDWIRE_AUTH_SECRET", TOKENS.secret() + "\n"),
                                "token",
                                "--scopes=naming:read,metrics",
                                "--service",
                                "zone"))
                .strip();
        Http naming = network.service(Jar.NAMING).http().token(token);

        naming.get("/v1/changes?service=zone").expect(200);
        naming.get("/v1/changes?service=chat").expect(403);
        naming.delete("/v1/services/zone/instances/1").expect(403);
    }

    @Test
    void theRoutersServiceLeadsToMqtt() {
        JsonNode port = Manifests.named(Jar.BUS.module(), "Service").at("/spec/ports/1");

        assertThat(port.get("port").intValue()).isEqualTo(1883);
        assertThat(environment(Jar.BUS))
                .containsEntry("SHARDWIRE_MQTT_PORT", "" + Manifests.port(Jar.BUS.module(), port.get("targetPort")));
        RawClient.assertRoundTrip(network.mqttPort(), TOKENS.admin());
    }

    @Test
    void theDemoPassesInTokenMode() {
        Map<String, String> settings = network.devSettings();
        settings.put("SHARDWIRE_AUTH_SECRET", TOKENS.secret());
        settings.put("SHARDWIRE_TOKEN", "from.last.week");

        assertThat(Child.run("demo", Dev.command(settings, "demo"))).contains("Every result was as it should be.");
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void probesPassWithoutATokenAlsoWhileRedisIsAway() {
        Stream.of(Jar.values()).forEach(KubernetesIT::probe);

        network.redis().kill();
        for (Jar jar : Jar.values()) {
            await().until(() ->
                    network.service(jar).http().get("/actuator/health").status() == 503);
            probe(jar);
        }
    }

    private static void probe(Jar jar) {
        for (String probe : List.of("startupProbe", "livenessProbe", "readinessProbe")) {
            JsonNode request = Manifests.container(jar.module()).get(probe).get("httpGet");
            assertThat(Manifests.port(jar.module(), request.get("port"))).isEqualTo(listeningPort(jar));
            network.service(jar)
                    .http()
                    .header("Host", "10.1.2.3:" + listeningPort(jar))
                    .get(request.get("path").asString())
                    .expect(200);
        }
    }

    private static void probeRedis(String password) {
        String probe =
                String.join(" ", YamlFile.texts(Manifests.container("redis").at("/readinessProbe/exec/command")));
        network.redis()
                .shell("REDISCLI_AUTH='%s' %s"
                        .formatted(
                                password,
                                probe.replace(
                                        "redis-cli",
                                        "redis-cli -p " + network.redis().port())));
    }

    /** The address of a Service, which must lead to the port that its pods listen on. */
    private static String serviceAddress(String name, int listeningPort) {
        JsonNode port = Manifests.named(name, "Service").at("/spec/ports/0");
        assertThat(Manifests.port(name, port.get("targetPort"))).isEqualTo(listeningPort);
        return name + ":" + port.get("port").intValue();
    }

    private static int listeningPort(Jar jar) {
        return Integer.parseInt(environment(jar).get("SERVER_PORT"));
    }

    private static String podIp(Jar jar) {
        return jar.module() + "-pod";
    }

    private static Map<String, String> environment(Jar jar) {
        return Manifests.environment(jar.module(), podIp(jar), SECRETS);
    }
}
