package dev.shardwire.system.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import dev.shardwire.system.mqtt.RawClient;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Project;
import dev.shardwire.testkit.Suite;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.testkit.TestSocket;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Writes the dumps that {@link StoredDataIT} opens. It is not part of a test run: once a format is released, its dumps
 * stand for users' data and never change, so it writes only those that are missing. For a new format, run on Redis 7.0
 *
 * <pre>mvn -Dquick -pl system-tests -am verify -Dtest=none -Dit.test=MakeDumps</pre>
 */
class MakeDumps {
    /** Spelt so that parsing and writing it again would change it. */
    static final String DATA = "{\"deck\": 1.10, \"crew\":[\"Éowyn\",null], \"big\":9007199254740993}";

    static final String KEYED_PUBLISH = """
            {"bus":"/ark/hold","topic":"hull.breach","data":%s,"key":"once"}""".formatted(DATA);
    static final String RETAINED = """
            {"bus":"/isle","topic":"king","data":"Elros","retain":2,"headers":{"âge":"2"}}""";
    static final String WORKER = """
            {"type":"subscribe","sub":"w","bus":"/isle","pattern":"task.*","queue":"corvée","prefetch":1}""";
    static final String PRODUCER = """
            {"type":"producer","id":"galley"}""";
    static final String PRODUCED = """
            {"type":"publish","bus":"/ark/hold","topic":"meal","data":"soup","within":"/ark/hold","seq":1}""";
    static final String KEYED_SEND = """
            {"target":"Éowyn","prefix":"NOTE","data":%s,"key":"once"}""".formatted(DATA);
    static final String SESSION_SOCKET = "/v1/ws?peer=Faramir&session=rider";
    static final String NUMBERED_SEND = """
            {"type":"send","target":"Faramir","prefix":"DIARY","data":1,"seq":1}""";
    static final String HELLO = """
            {"type":"hello","session":"keeper","attempt":%d,
             "register":[{"service":"zone","id":"by-socket","addresses":["10.0.0.3:7000"]}]}""";

    @AutoClose
    private final Suite suite = Suite.of(1, 1, 1)
            .mqtt()
            // A queue stores when it will expire.
            .set(Jar.BUS, "shardwire.bus.max-queue-idle-time", "36500d")
            .set(Jar.BUS, "shardwire.mqtt.max-session-expiry", "36500d")
            .start()
            .awaitRegistered();

    static String prefix(Jar jar) {
        return "shardwire:{" + jar.name().toLowerCase(Locale.ROOT) + "}:";
    }

    /** The highest format version, up to the given one, of which the service has a dump. */
    static int latestFormat(Jar jar, int upTo) {
        return IntStream.rangeClosed(1, upTo)
                .filter(format -> Files.exists(file(jar, format)))
                .max()
                .orElseThrow();
    }

    static Path file(Jar jar, int format) {
        return Project.root()
                .resolve("system-tests/src/test/resources/stored/%s-v%d.rdb".formatted(jar.module(), format));
    }

    @Test
    void make() throws IOException {
        fillBus(suite.bus(0).http());
        try (RawClient connected = fillMqtt()) {
            save(Jar.BUS);
            connected.disconnect();
        }
        fillGateway(suite.gateway(0).http());
        save(Jar.GATEWAY);

        // Their entries would name ports that mean nothing later.
        suite.gateway(0).stop();
        suite.bus(0).stop();
        Http naming = suite.naming(0).http();
        try (TestSocket session = naming.socket("/v1/ws")) {
            session.ok(HELLO.formatted(1));
            fillNaming(naming);
            save(Jar.NAMING);
        }
    }

    private static void fillNaming(Http naming) {
        String zone = "/v1/services/zone/instances/";
        naming.put(zone + "forêt", """
                {"addresses":["10.0.0.1:7000","udp://10.0.0.1:7001"],"metadata":{"map":"Fangorn \\"old\\"\\tone"},
                 "status":"draining","ttlSeconds":0}""").expect(201);
        naming.put("/v1/services/leader/instances/one", """
                {"addresses":["10.0.0.2:7000"],"ttlSeconds":3600,"unique":true}""").expect(201);
        naming.put(zone + "long-lease", "{\"addresses\":[\"h:1\"],\"ttlSeconds\":86400}")
                .expect(201);
        naming.put(zone + "unregistered", "{\"addresses\":[\"h:1\"]}").expect(201);
        naming.delete(zone + "unregistered").expect(204);
        naming.put(zone + "expired", "{\"addresses\":[\"h:1\"],\"ttlSeconds\":1}")
                .expect(201);
        try (TestSocket lost = naming.socket("/v1/ws")) {
            lost.ok("""
                    {"type":"hello","lingerSeconds":0,
                     "register":[{"service":"zone","id":"disconnected","addresses":["h:1"]}]}""");
            lost.abort();
        }
        await().atMost(20, SECONDS)
                .until(() -> naming.get("/v1/tombstones?service=zone")
                                .json()
                                .path("tombstones")
                                .size()
                        == 3);
    }

    private static void fillBus(Http bus) {
        bus.post("/v1/buses", "{\"path\":\"/ark/hold\"}").expect(201);
        bus.post("/v1/buses", "{\"path\":\"/pont-é\",\"bandwidth\":0.5}").expect(201);
        bus.post("/v1/buses", Map.of("path", "/isle", "world", "Númenor")).expect(201);
        bus.patch("/v1/buses/isle", Map.of("latencyMs", 1.5, "jitterMs", 20, "loss", 0.25, "down", true))
                .expect(200);
        bus.patch("/v1/worlds/" + Http.escape("Númenor"), Map.of("speed", 0, "seed", -7))
                .expect(200);
        bus.post("/v1/worlds/" + Http.escape("Númenor") + "/advance", Map.of("ms", 1500.001))
                .expect(200);
        bus.post("/v1/messages", RETAINED).expect(202);
        try (TestSocket worker = bus.socket("/v1/ws")) {
            worker.ok(WORKER);
            worker.ok(Map.of(
                    "type", "subscribe", "sub", "other", "bus", "/isle", "pattern", "task.*", "queue", "second"));
            worker.ok(Map.of("type", "unsubscribe", "sub", "other"));
            for (int n = 1; n <= 2; n++) {
                bus.post("/v1/messages", Map.of("bus", "/isle", "topic", "task.dig", "data", n))
                        .expect(202);
            }
            worker.await("message");
            worker.ok(Map.of("type", "unsubscribe", "sub", "w"));
        }
        bus.post("/v1/buses", "{\"path\":\"/ark/wreck\"}").expect(201);
        bus.delete("/v1/buses/%2Fark%2Fwreck").expect(204);
        bus.post("/v1/attach", Map.of("parent", "/ark", "child", "/pont-é")).expect(200);
        bus.post("/v1/messages", KEYED_PUBLISH).expect(202);
        try (TestSocket producer = bus.socket("/v1/ws")) {
            producer.ok(PRODUCER);
            producer.ok(PRODUCED);
        }
        bus.post("/v1/messages", Map.of("bus", "/ark/pont-é", "topic", "landed", "data", 1, "size", 0.125))
                .expect(202);
        bus.get("/v1/messages?bus=/ark/hold&pattern=landed&wait=10").expect(200);
        bus.post("/v1/messages", Map.of("bus", "/ark/pont-é", "topic", "in.transit", "data", 2, "size", 1))
                .expect(202);
    }

    /** Leaves a session in the middle of QoS 2 both ways, a delayed will and a retained value, and returns a client that is connected. */
    private RawClient fillMqtt() {
        int port = suite.bus(0).mqttPort();
        var forEver = new MqttProperties();
        forEver.add(new MqttProperties.IntegerProperty(MqttProperties.SESSION_EXPIRY_INTERVAL, -1));
        var delayed = new MqttProperties();
        delayed.add(new MqttProperties.IntegerProperty(MqttProperties.WILL_DELAY_INTERVAL, -1));
        try (var away = new RawClient(port)) {
            away.login(mqttLogin("away")
                    .properties(forEver)
                    .willFlag(true)
                    .willTopic("will")
                    .willMessage("\"farewell\"".getBytes(UTF_8))
                    .willProperties(delayed));
            away.subscribe("$share/crew/job", 1)
                    .retain("v1.0/beacon", "lit", 1)
                    .subscribe("mail/#", 2)
                    .offer("mail", 1, 2, false, 9)
                    .expect(MqttMessageType.PUBREC);
            away.receive();
        }
        await().until(() ->
                suite.bus(0).http().get("/v1/mqtt/sessions?bus=/isle").body().contains("expiresAt"));
        return new RawClient(port).login(mqttLogin("connected"));
    }

    static MqttMessageBuilders.ConnectBuilder mqttLogin(String clientId) {
        return MqttMessageBuilders.connect()
                .protocolVersion(MqttVersion.MQTT_5)
                .clientId(clientId)
                .username("/isle");
    }

    private static void fillGateway(Http gateway) {
        gateway.put("/v1/peers/Éowyn", "{\"throttle\":\"wow\",\"ignore\":[\"Gríma\"]}")
                .expect(201);
        gateway.put("/v1/peers/Faramir", "{}").expect(201);
        gateway.put("/v1/peers/Boromir", "{}").expect(201);
        gateway.delete("/v1/peers/Boromir").expect(204);
        gateway.put("/v1/bans/Gríma", Map.of("reason", "Treason", "seconds", 3_000_000_000L))
                .expect(200);
        gateway.put("/v1/groups/ark/members/Théoden", Map.of("role", "listener"))
                .expect(200);
        String send = "/v1/peers/Faramir/messages";
        gateway.post(send, Map.of("target", "Éowyn", "prefix", "READ", "data", 1))
                .expect(200);
        String cursor =
                gateway.get("/v1/peers/Éowyn/inbox").json().path("cursor").asString();
        gateway.delete("/v1/peers/Éowyn/inbox?upTo=" + Http.escape(cursor));
        gateway.post(send, KEYED_SEND).expect(200);
        gateway.post(send, Map.of("target", "Éowyn", "prefix", "two words", "data", true))
                .expect(200);
        try (TestSocket session = gateway.socket(SESSION_SOCKET)) {
            session.ok(NUMBERED_SEND);
            session.ok(Map.of(
                    "type",
                    "ack",
                    "upTo",
                    session.await("object").path("cursor").asString()));
        }
    }

    /** Keeps one service's keys, without their expiries: Redis would drop those keys on a later day. */
    private void save(Jar jar) throws IOException {
        Path file = file(jar, (int) suite.redis().number("GET", prefix(jar) + "format"));
        if (Files.exists(file)) {
            return;
        }
        byte[] everything = suite.redis().snapshot();
        try (TestRedis copy = TestRedis.start()) {
            copy.restore(everything);
            for (String key : copy.list("KEYS", "*")) {
                copy.command(key.startsWith(prefix(jar)) ? "PERSIST" : "DEL", key);
            }
            Files.write(file, copy.snapshot());
        }
    }
}
