package dev.shardwire.system.mqtt;

import static dev.shardwire.system.mqtt.RawClient.properties;
import static dev.shardwire.system.mqtt.RawClient.property;
import static dev.shardwire.system.mqtt.RawClient.text;
import static io.netty.handler.codec.mqtt.MqttProperties.REASON_STRING;
import static io.netty.handler.codec.mqtt.MqttProperties.SESSION_EXPIRY_INTERVAL;
import static io.netty.handler.codec.mqtt.MqttProperties.WILL_DELAY_INTERVAL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Suite;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttMessageBuilders.ConnectBuilder;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttVersion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A bus of its own for one test, and the MQTT clients on it. */
final class Station implements AutoCloseable {
    private static final AtomicInteger BUILT = new AtomicInteger();

    final String path = "/station" + BUILT.incrementAndGet();
    private final Suite suite;
    private final Http http;
    private final List<RawClient> clients = new ArrayList<>();

    Station(Suite suite, Http http) {
        this.suite = suite;
        this.http = http;
        http.post("/v1/buses", Map.of("path", path)).expect(201);
    }

    Station(Suite suite) {
        this(suite, suite.bus(0).http());
    }

    /** For MQTT 5 and a session that ends with its connection. */
    ConnectBuilder clean(String clientId) {
        return MqttMessageBuilders.connect()
                .protocolVersion(MqttVersion.MQTT_5)
                .clientId(clientId)
                .username(path)
                .cleanSession(true)
                .keepAlive(60);
    }

    ConnectBuilder persistent(String clientId, MqttProperties.MqttProperty<?>... more) {
        MqttProperties all = properties(property(SESSION_EXPIRY_INTERVAL, 600));
        Stream.of(more).forEach(all::add);
        return clean(clientId).cleanSession(false).properties(all);
    }

    ConnectBuilder version3(String clientId) {
        return clean(clientId).protocolVersion(MqttVersion.MQTT_3_1_1);
    }

    static ConnectBuilder withWill(ConnectBuilder connect, String payload, int delaySeconds) {
        return connect.willFlag(true)
                .willTopic("will")
                .willQoS(MqttQoS.AT_LEAST_ONCE)
                .willMessage(payload.getBytes(UTF_8))
                .willProperties(properties(property(WILL_DELAY_INTERVAL, delaySeconds)));
    }

    /** One that has sent nothing yet. */
    RawClient open(int router) {
        var client = new RawClient(suite.bus(router).mqttPort());
        clients.add(client);
        return client;
    }

    RawClient connect(int router, ConnectBuilder connect) {
        RawClient client = open(router).login(connect);
        assertThat(client.returnCode()).as("%s", client.told(REASON_STRING)).isZero();
        return client;
    }

    /** With a client id of its own. */
    RawClient connect(int router) {
        return connect(router, clean(""));
    }

    /** Fails the test if the client has any message ahead of a new one. */
    void assertNothingFor(RawClient client) {
        client.subscribe("last", 1);
        connect(0).publish("last", "nothing else", 1);
        assertThat(text(client.take())).isEqualTo("nothing else");
        client.unsubscribe("last");
    }

    JsonNode sessions() {
        return http.get("/v1/mqtt/sessions?bus=" + path).expect(200).json().path("sessions");
    }

    JsonNode queues() {
        return http.get("/v1/queues?bus=" + path).expect(200).json().path("queues");
    }

    /** Until Redis knows that its connection has ended. */
    void awaitAway(String clientId) {
        until(() -> sessions()
                .valueStream()
                .noneMatch(one -> one.path("clientId").asString().equals(clientId)
                        && one.path("connected").asBoolean()));
    }

    static void until(Callable<Boolean> condition) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(30))
                .until(condition);
    }

    static List<String> numbers(int from, int through) {
        return IntStream.rangeClosed(from, through).mapToObj(Integer::toString).toList();
    }

    @Override
    public void close() {
        clients.forEach(RawClient::close);
    }
}
