package dev.shardwire.system.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Ports;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.TestRedis;
import java.net.URL;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Stands in for a container network. Processes get a deployment's own settings, in which each declared host and port
 * is replaced by a loopback one. An address that the deployment does not declare fails the test.
 */
final class LoopbackNetwork implements AutoCloseable {
    private static final Pattern URL = Pattern.compile("http://([^/,]+)");

    private final Map<Jar, Service> services = new EnumMap<>(Jar.class);
    private final Map<String, Integer> ports = new HashMap<>();
    private final TestRedis redis;
    private final int mqttPort = Ports.free();

    LoopbackNetwork(String redisAddress, List<String> redisCommand) {
        assertThat(redisCommand).startsWith("redis-server");
        redis = TestRedis.start(redisCommand.stream().skip(1).toArray(String[]::new));
        ports.put(redisAddress, redis.port());
        for (Jar jar : Jar.values()) {
            services.put(jar, Service.of(jar));
        }
    }

    void declare(String hostAndPort, Jar jar) {
        ports.put(hostAndPort, service(jar).port());
    }

    void launch(Jar jar, List<String> command, Map<String, String> settings) {
        Service service = service(jar);
        Map<String, String> environment = new HashMap<>(Dockerfile.environment());
        environment.putAll(settings);
        environment.replace("SHARDWIRE_DNS_PORT", "" + Ports.free());
        environment.forEach((name, value) -> service.env(name, onLoopback(value)));
        if (settings.containsKey("SHARDWIRE_MQTT_PORT")) {
            service.env("SHARDWIRE_MQTT_PORT", mqttPort);
        }
        String redisAddress = settings.get("SPRING_DATA_REDIS_HOST") + ":" + settings.get("SPRING_DATA_REDIS_PORT");
        service.env("SERVER_PORT", service.port())
                .env("SPRING_DATA_REDIS_HOST", Ports.HOST)
                .env("SPRING_DATA_REDIS_PORT", port(redisAddress))
                .launch(command);
    }

    /** Routers and gateways must reach the naming service, and be listed under an address that leads to them. */
    void awaitRegistered(Http naming) {
        for (Jar jar : List.of(Jar.BUS, Jar.GATEWAY)) {
            await().atMost(Duration.ofSeconds(20))
                    .untilAsserted(() -> assertThat(naming.get("/v1/services/" + jar.module())
                                    .json()
                                    .at("/instances/0/addresses/0")
                                    .asString(""))
                            .isEqualTo(service(jar).url()));
        }
    }

    /** The variables that point ./dev at this suite. */
    Map<String, String> devSettings() {
        return new HashMap<>(Map.of(
                "NAMING_PORT", "" + service(Jar.NAMING).port(),
                "BUS_PORT", "" + service(Jar.BUS).port(),
                "GATEWAY_PORT", "" + service(Jar.GATEWAY).port()));
    }

    Service service(Jar jar) {
        return services.get(jar);
    }

    /** Nothing listens there unless the deployment sets a port for MQTT. */
    int mqttPort() {
        return mqttPort;
    }

    TestRedis redis() {
        return redis;
    }

    @Override
    public void close() {
        services.values().forEach(Service::close);
        redis.close();
    }

    String onLoopback(String value) {
        return URL.matcher(value).replaceAll(url -> "http://" + Ports.HOST + ":" + port(url.group(1)));
    }

    private int port(String hostAndPort) {
        assertThat(ports).containsKey(hostAndPort);
        return ports.get(hostAndPort);
    }
}
