package dev.shardwire.system.mqtt;

import static dev.shardwire.system.mqtt.RawClient.property;
import static dev.shardwire.system.mqtt.RawClient.reasonOf;
import static dev.shardwire.system.mqtt.RawClient.text;
import static dev.shardwire.system.mqtt.RawClient.user;
import static io.netty.handler.codec.mqtt.MqttMessageType.PUBACK;
import static io.netty.handler.codec.mqtt.MqttProperties.CORRELATION_DATA;
import static io.netty.handler.codec.mqtt.MqttProperties.REASON_STRING;
import static io.netty.handler.codec.mqtt.MqttProperties.RESPONSE_TOPIC;
import static io.netty.handler.codec.mqtt.MqttProperties.USER_PROPERTY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.shardwire.system.shared.Setup;
import dev.shardwire.system.shared.SharedSuite;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestSocket;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttPubReplyMessageVariableHeader;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Between MQTT clients and the buses' own, across a tree and two routers. */
@SharedSuite(Setup.LOCAL_MODE)
class MqttBusesIT {
    private final Http http;
    private final String deck;
    private final String hold;

    @AutoClose
    private final Station station;

    @AutoClose
    private final TestSocket socket;

    MqttBusesIT(Suite suite) {
        station = new Station(suite);
        http = suite.bus(1).http();
        deck = station.path + "/deck";
        hold = station.path + "/hold";
        http.post("/v1/buses", Map.of("path", deck, "bandwidth", 100_000)).expect(201);
        http.post("/v1/buses", Map.of("path", hold)).expect(201);
        socket = http.socket("/v1/ws");
    }

    @Test
    void anMqttClientIsListedAmongThoseWhoSubscribeAndServe() {
        RawClient door = station.connect(1, station.clean("door"));
        door.subscribe("door/open", 0);
        door.subscribe("$share/crew/door/shut", 0);

        assertThat(http.get("/v1/subscribers?bus=" + station.path).json().path("subscribers"))
                .allMatch(one -> one.path("client").asString().equals("mqtt"))
                .allMatch(one -> one.path("clientId").asString().equals("door"))
                .map(one -> one.path("pattern").asString() + " " + one.path("serves"))
                .containsExactly("door.open true", "door.shut true", "door.open false", "door.shut false");
    }

    @Test
    void anMqttMessageReadsAsAnyOther() {
        subscribe(">");

        onDeck().publish(
                        "hull/breach",
                        "{\"deck\": 1.10}",
                        1,
                        user("k", "v"),
                        user("k", "w"),
                        property(RESPONSE_TOPIC, "to/me"))
                .publish("raw", "hi", 0)
                .publish("bus/dropped", 1, 1);

        List<JsonNode> got = socket.await("message", 3);
        assertThat(got)
                .map(message -> message.path("topic").asString())
                .containsExactlyInAnyOrder("hull.breach", "raw", "%62us.dropped");
        assertThat(socket.texts()).anyMatch(frame -> frame.contains("\"data\":{\"deck\": 1.10}"));
        assertThat(got)
                .filteredOn(message -> message.has("headers"))
                .singleElement()
                .satisfies(message -> {
                    assertThat(message.path("sender").asString()).isEqualTo(deck);
                    assertThat(message.path("headers").toString())
                            .isEqualTo("{\"k\":\"v\",\"mqtt:2:k\":\"w\",\"mqtt:response-topic\":\"to.me\"}");
                });
        assertThat(got)
                .filteredOn(message -> message.has("transient"))
                .singleElement()
                .satisfies(
                        message -> assertThat(message.path("data").toString()).isEqualTo("{\"$bytes\":\"aGk=\"}"));
    }

    @Test
    void aBusMessageReadsAsAnMqttOne() {
        post(Map.of(
                "bus", hold, "topic", "cargo.mass", "data", 7, "retain", 1, "headers", Map.of("unit", "metric\nton")));
        RawClient client = onDeck().subscribe("cargo/#", 1);

        MqttPublishMessage value = client.take();
        post(Map.of("bus", hold, "topic", "cargo.a/b%0A", "data", Map.of("$bytes", "aGk="), "transient", true));
        MqttPublishMessage bytes = client.take();

        assertThat(value.variableHeader().topicName()).isEqualTo("cargo/mass");
        assertThat(text(value)).isEqualTo("7");
        assertThat(value.fixedHeader().isRetain()).isTrue();
        assertThat(value.variableHeader()
                        .properties()
                        .getProperty(USER_PROPERTY)
                        .value())
                .isEqualTo(List.of(new MqttProperties.StringPair("unit", "metric ton")));
        assertThat(bytes.variableHeader().topicName()).isEqualTo("cargo/a%2Fb%0A");
        assertThat(text(bytes)).isEqualTo("hi");
    }

    @Test
    void aClientFollowsItsBusAndHearsTheRoutersNoticesOnlyIfItAsks() {
        RawClient client = onDeck().subscribe("#", 1).subscribe("$shardwire/bus/+", 0);

        http.post("/v1/detach", Map.of("bus", deck, "name", station.path.substring(1) + "-boat"))
                .expect(200);
        post(Map.of("bus", hold, "topic", "t", "data", 1));
        post(Map.of("bus", station.path + "-boat", "topic", "t", "data", 2));

        assertThat(client.take().variableHeader().topicName()).isEqualTo("$shardwire/bus/detached");
        assertThat(client.take(1)).containsExactly("2");
    }

    @Test
    void anUnchangedDeviceIsSimulatedAtTheLengthOfItsPayloads() {
        String bus = station.path + "-field";
        String world = "/v1/worlds" + bus;
        http.post("/v1/buses", Map.of("path", bus, "world", bus.substring(1), "bandwidth", 1000))
                .expect(201);
        http.patch(world, Map.of("speed", 0, "sizeFromData", true)).expect(200);
        RawClient watcher =
                station.connect(1, station.clean("watcher").username(bus)).subscribe("#", 0);

        station.connect(1, station.version3("device").username(bus))
                .publish("t", "hello", 0)
                .publish("t", "hi", 1);
        http.post(world + "/advance", Map.of("ms", 10)).expect(200);

        assertThat(List.of(watcher.take(), watcher.take()))
                .extracting(
                        RawClient::text,
                        message -> message.variableHeader()
                                .properties()
                                .getProperty(USER_PROPERTY)
                                .value())
                .containsExactly(
                        tuple("hello", List.of(new MqttProperties.StringPair("atMs", "5"))),
                        tuple("hi", List.of(new MqttProperties.StringPair("atMs", "7"))));
    }

    @Test
    void theUserPropertySizeMakesSimulatedData() {
        subscribe("probe");
        RawClient client = onDeck();
        RawClient persistent = station.connect(1, station.persistent("p")).subscribe("probe", 1);

        client.publish("probe", "x", 1, user("size", " 500 "));

        JsonNode arrival = socket.await("message");
        assertThat(arrival.path("size").asInt()).isEqualTo(500);
        assertThat(http.get("/v1/messages/" + arrival.path("id").asString())
                        .json()
                        .at("/reached/0/afterMs")
                        .asInt())
                .isEqualTo(5);
        assertThat(persistent.take(1)).containsExactly("x");
        MqttMessage refusal =
                client.offer("probe", "x", 1, false, 1, user("size", "5oo")).expect(PUBACK);
        assertThat(reasonOf(refusal)).isEqualTo(0x83);
        assertThat(((MqttPubReplyMessageVariableHeader) refusal.variableHeader())
                        .properties()
                        .getProperty(REASON_STRING)
                        .value())
                .asString()
                .contains("'size'", "'5oo'");
    }

    @Test
    void aCallIsAnsweredByTheClientThatIsMostLikelyToServeIt() {
        Map<String, Object> call =
                Map.of("bus", hold, "topic", "shop.buy", "data", "rope", "headers", Map.of("gold", "3"));
        RawClient monitor = onDeck().subscribe("#", 0);
        assertThat(http.post("/v1/requests", call).code()).isEqualTo("no-responder");
        RawClient listener = onDeck().subscribe("shop/buy", 0);
        RawClient shop = onDeck().subscribe("$share/shops/shop/+", 1);
        // The other router has heard of them once it has passed on a later message.
        subscribe("heard");
        shop.publish("heard", 1, 0);
        socket.await("message");
        monitor.take();

        var answer = http.sendAsync("POST", "/v1/requests", call);
        MqttPublishMessage request = shop.take();
        MqttProperties way = request.variableHeader().properties();
        String replyTopic = way.getProperty(RESPONSE_TOPIC).value().toString();
        shop.publish(replyTopic, "{\"sold\":true}", 1, way.getProperty(CORRELATION_DATA), user("left", "2"));

        assertThat(text(request)).isEqualTo("\"rope\"");
        assertThat(answer.join().expect(200).body())
                .isEqualTo("{\"data\":{\"sold\":true},\"headers\":{\"left\":\"2\"}}");
        assertThat(reasonOf(shop.offer(replyTopic, "again", 1, false, 1).expect(PUBACK)))
                .isEqualTo(0x10);
        listener.ping();
        monitor.ping();

        socket.ok(Map.of("type", "serve", "sub", "own", "bus", hold));
        http.sendAsync("POST", "/v1/requests", call);
        assertThat(socket.await("request").path("topic").asString()).isEqualTo("shop.buy");
    }

    private RawClient onDeck() {
        return station.connect(0, station.clean("").username(deck));
    }

    private void subscribe(String pattern) {
        socket.ok(Map.of("type", "subscribe", "sub", pattern, "bus", hold, "pattern", pattern));
    }

    private void post(Map<String, Object> message) {
        http.post("/v1/messages", message).expect(202);
    }
}
