package dev.shardwire.system.operations;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.shardwire.system.mqtt.RawClient;
import dev.shardwire.testkit.Http;
import dev.shardwire.testkit.Jar;
import dev.shardwire.testkit.Service;
import dev.shardwire.testkit.TestJson;
import dev.shardwire.testkit.TestRedis;
import dev.shardwire.testkit.TestSocket;
import java.io.IOException;
import java.nio.file.Files;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Opens what {@link MakeDumps} stored in each format version, with each service on a Redis of its own. */
@ParameterizedClass
@ValueSource(ints = {1, 2, StoredDataIT.LATEST_FORMAT})
class StoredDataIT {
    /** Of any service. One that has not come so far opens its latest dump again. */
    static final int LATEST_FORMAT = 3;

    private static final String A_CENTURY = "36500d";

    private static final Map<Jar, TestRedis> redises = new EnumMap<>(Jar.class);
    private static final Map<Jar, Service> services = new EnumMap<>(Jar.class);

    @Parameter
    int format;

    @BeforeParameterizedClassInvocation
    static void openTheDumps(int format) throws IOException {
        for (Jar jar : Jar.values()) {
            TestRedis redis = TestRedis.start();
            redises.put(jar, redis);
            redis.restore(Files.readAllBytes(MakeDumps.file(jar, MakeDumps.latestFormat(jar, format))));
            assertThat(redis.info("db0")).as("keys that a later day would lose").contains("expires=0");
            services.put(jar, Service.of(jar).redis(redis));
            services.get(jar).naming(services.get(Jar.NAMING));
        }
        moveTheMessageInTransitIntoThePast(redises.get(Jar.BUS));
        services.get(Jar.NAMING)
                .set("shardwire.naming.tombstone-age", A_CENTURY)
                .set("shardwire.naming.grace", "5m");
        services.get(Jar.BUS).mqtt().set("shardwire.bus.max-log-age", A_CENTURY).set("shardwire.redis.partitions", 4);
        services.get(Jar.GATEWAY).set("shardwire.redis.partitions", 4);
        Service.startAll(List.copyOf(services.values()));
    }

    /**
     * On a clock that is behind the dump's, that message would not be due yet. Its record ends with the times at which
     * it was published and is due, in microseconds, and both move by the same amount.
     */
    private static void moveTheMessageInTransitIntoThePast(TestRedis redis) {
        String keys = MakeDumps.prefix(Jar.BUS) + "v1:";
        String id = redis.list("HKEYS", keys + "in-transit").get(0);
        redis.command("EVAL", """
                local at = redis.call('STRLEN', KEYS[1]) - 16
                local published, due = struct.unpack('>i8i8', redis.call('GETRANGE', KEYS[1], at, -1))
                local a_minute_ago = (redis.call('TIME')[1] - 60) * 1000000
                redis.call('SETRANGE', KEYS[1], at, struct.pack('>i8i8', a_minute_ago, a_minute_ago + due - published))
                """, 1, keys + "flight:" + id);
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        services.values().forEach(Service::close);
        redises.values().forEach(TestRedis::close);
    }

    @ParameterizedTest
    @EnumSource
    void theDataEndsUpInAFormatThatHasADump(Jar jar) {
        assertThat(redises.get(jar).number("GET", MakeDumps.prefix(jar) + "format"))
                .isEqualTo(MakeDumps.latestFormat(jar, LATEST_FORMAT));
    }

    @Test
    void theRegistryIsReadBack() {
        Http naming = services.get(Jar.NAMING).http();
        assertHas(naming.get("/v1/services/zone/instances/forêt").expect(200).json(), """
                {"addresses":["10.0.0.1:7000","udp://10.0.0.1:7001"],"metadata":{"map":"Fangorn \\"old\\"\\tone"},
                 "status":"draining","ttlSeconds":0}""");
        assertHas(naming.get("/v1/services/leader/instances/one").expect(200).json(), """
                {"addresses":["10.0.0.2:7000"],"status":"up","ttlSeconds":3600}""");
        assertThat(naming.put("/v1/services/leader/instances/two", "{\"addresses\":[\"h:1\"],\"unique\":true}")
                        .code())
                .isEqualTo("not-unique");

        naming.get("/v1/services/zone/instances/long-lease").expect(200);

        String bySocket = "/v1/services/zone/instances/by-socket";
        assertHas(naming.get(bySocket).expect(200).json(), "{\"addresses\":[\"10.0.0.3:7000\"]}");
        JsonNode tombstones = naming.get("/v1/tombstones?service=zone").json().path("tombstones");
        assertThat(texts(tombstones, "reason"))
                .containsExactlyInAnyOrder("unregistered", "expired", "disconnected")
                .isEqualTo(texts(tombstones, "id"));
        try (TestSocket owner = naming.socket("/v1/ws")) {
            owner.ok(MakeDumps.HELLO.formatted(2));
        }
        await("the entry to leave with its session")
                .until(() -> naming.get(bySocket).status() == 404);
    }

    @Test
    void theBusesAndTheirMessagesAreReadBack() {
        Http bus = services.get(Jar.BUS).http();
        JsonNode buses = bus.get("/v1/buses?under=/ark").expect(200).json().path("buses");
        assertThat(texts(buses, "path")).containsExactly("/ark", "/ark/hold", "/ark/pont-é");
        assertHas(buses.path(2), "{\"bandwidth\":0.5,\"world\":\"default\"}");
        assertThat(texts(bus.get("/v1/worlds").json().path("worlds"), "name"))
                .isEqualTo(format < 3 ? List.of("default") : List.of("Númenor", "default"));
        if (format >= 3) {
            assertHas(
                    bus.get("/v1/worlds/" + Http.escape("Númenor")).json(),
                    "{\"speed\":0,\"seed\":-7,\"nowMs\":1500.001}");
            assertHas(
                    bus.get("/v1/buses/isle").json(),
                    "{\"latencyMs\":1.5,\"jitterMs\":20,\"loss\":0.25,\"down\":true}");
        }

        String feed = "/v1/messages?bus=/ark/hold";
        assertThat(bus.get(feed).body()).contains(MakeDumps.DATA);
        JsonNode messages = bus.get(feed).json().path("messages");
        assertThat(texts(messages, "topic")).startsWith("bus.attached", "hull.breach", "meal", "landed");
        assertThat(texts(bus.get("/v1/messages?bus=/ark").json().path("messages"), "topic"))
                .doesNotContain("meal");
        List<String> ids = texts(messages, "id");
        JsonNode trace = bus.get("/v1/messages/" + ids.get(3)).expect(200).json();
        assertThat(texts(trace.path("reached"), "afterMs")).containsExactly("250", "250", "250");

        assertThat(bus.post("/v1/messages", MakeDumps.KEYED_PUBLISH)
                        .json()
                        .path("id")
                        .asString())
                .isEqualTo(ids.get(1));
        try (TestSocket producer = bus.socket("/v1/ws")) {
            producer.ok(MakeDumps.PRODUCER);
            assertThat(producer.ok(MakeDumps.PRODUCED).path("id").asString()).isEqualTo(ids.get(2));
        }

        JsonNode arrived = bus.get(feed + "&pattern=in.transit&wait=10").json().at("/messages/0");
        assertHas(arrived, "{\"sender\":\"/ark/pont-é\",\"data\":2}");
        JsonNode itsTrace = bus.get("/v1/messages/" + arrived.path("id").asString())
                .expect(200)
                .json();
        assertThat(texts(itsTrace.path("reached"), "afterMs")).containsExactly("2000", "2000", "2000");
    }

    @Test
    void retainedValuesAndQueuesAreReadBack() {
        Http bus = services.get(Jar.BUS).http();
        if (format < 3) {
            assertHas(bus.get("/v1/retained?bus=/ark").json(), "{\"messages\":[]}");
            assertHas(bus.get("/v1/queues").json(), "{\"queues\":[]}");
            return;
        }
        assertHas(bus.get("/v1/retained?bus=/isle").json().at("/messages/0"), MakeDumps.RETAINED);
        try (TestSocket worker = bus.socket("/v1/ws")) {
            worker.ok(MakeDumps.WORKER);
            JsonNode first = worker.await("message");
            assertHas(first, "{\"data\":1,\"attempt\":2}");
            worker.ok(Map.of("type", "ack", "sub", "w", "id", first.path("id")));
            assertHas(worker.await("message"), "{\"data\":2,\"attempt\":1}");
        }
    }

    /** A restored dump begins an epoch, which ends the sessions. */
    @Test
    void whatMqttClientsLeftIsReadBack() {
        Service router = services.get(Jar.BUS);
        if (format < 3) {
            assertHas(router.http().get("/v1/mqtt/sessions?bus=/ark").json(), "{\"sessions\":[]}");
            return;
        }
        assertHas(
                router.http()
                        .get("/v1/messages?bus=/isle&pattern=will&wait=10")
                        .json()
                        .at("/messages/0"),
                "{\"data\":\"farewell\"}");
        try (RawClient back = new RawClient(router.mqttPort()).login(MakeDumps.mqttLogin("away"))) {
            assertThat(back.isSessionPresent()).isFalse();
            assertThat(RawClient.text(back.subscribe("v1.0/+", 0).receive())).isEqualTo("lit");
        }
    }

    @Test
    void thePeersAndTheirInboxesAreReadBack() {
        Http gateway = services.get(Jar.GATEWAY).http();
        await().atMost(20, SECONDS)
                .untilAsserted(
                        () -> assertThat(texts(gateway.get("/v1/peers").json().path("peers"), "id"))
                                .containsExactlyInAnyOrder("Éowyn", "Faramir"));
        assertHas(gateway.get("/v1/peers/Éowyn").json(), "{\"throttle\":\"wow\",\"ignore\":[\"Gríma\"]}");
        JsonNode repeat = gateway.post("/v1/peers/Faramir/messages", MakeDumps.KEYED_SEND)
                .expect(200)
                .json();
        gateway.post("/v1/peers/Faramir/messages", Map.of("target", "Éowyn", "prefix", "NEW", "data", 3))
                .expect(200);

        JsonNode inbox = gateway.get("/v1/peers/Éowyn/inbox").expect(200).json();
        JsonNode messages = inbox.path("messages");
        assertThat(texts(messages, "prefix")).containsExactly("NOTE", "two words", "NEW");
        assertHas(
                messages.path(0),
                "{\"id\":%s,\"sender\":\"Faramir\",\"data\":%s}".formatted(repeat.path("id"), MakeDumps.DATA));

        TestRedis redis = redises.get(Jar.GATEWAY);
        String tallies = MakeDumps.prefix(Jar.GATEWAY) + "v1:mail";
        assertThat(redis.text("HGET", tallies, "all"))
                .isEqualTo("3 " + gateway.get("/v1/peers/Éowyn").json().at("/inbox/bytes"));

        gateway.delete(
                "/v1/peers/Éowyn/inbox?upTo=" + Http.escape(inbox.path("cursor").asString()));
        assertHas(gateway.get("/v1/peers/Éowyn").json(), "{\"inbox\":{\"messages\":0,\"bytes\":0}}");
        assertThat(redis.list("HGETALL", tallies)).isEmpty();

        // Format 1 had no numbered sends, so only there is this one new.
        try (TestSocket session = gateway.socket(MakeDumps.SESSION_SOCKET)) {
            session.ok(MakeDumps.NUMBERED_SEND);
        }
        assertHas(
                gateway.get("/v1/peers/Faramir").json().path("inbox"),
                format == 1 ? "{\"messages\":1}" : "{\"messages\":0,\"bytes\":0}");
    }

    @Test
    void bansAndRolesAreReadBack() {
        Http gateway = services.get(Jar.GATEWAY).http();
        assertThat(texts(gateway.get("/v1/bans").expect(200).json().path("bans"), "reason"))
                .isEqualTo(format < 3 ? List.of() : List.of("Treason"));
        assertThat(texts(
                        gateway.get("/v1/groups/ark/members").expect(200).json().path("members"), "role"))
                .isEqualTo(format < 3 ? List.of() : List.of("listener"));
    }

    private static void assertHas(JsonNode actual, String fields) {
        TestJson.parse(fields)
                .forEachEntry((name, value) -> assertThat((Object) actual.path(name))
                        .as("%s in %s", name, actual)
                        .isEqualTo(value));
    }

    private static List<String> texts(JsonNode array, String field) {
        return array.valueStream().map(item -> item.path(field).asString()).toList();
    }
}
